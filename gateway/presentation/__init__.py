"""Words for times, sizes, timelines and results, shared by the pages, the terminal and the report."""

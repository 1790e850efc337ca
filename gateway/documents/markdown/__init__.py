"""One parse of Markdown, for the page, the comparison and `hitl preview`."""

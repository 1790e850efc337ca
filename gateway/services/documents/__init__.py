"""Converting the files of a round for its pages. What is made here is only ever shown; it decides nothing."""

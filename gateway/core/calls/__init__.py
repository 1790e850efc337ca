"""A tool call as a source of requests: the file in which it is asked, and the calls that run a command."""

"""One module or package for each format. They run only in the child process; see `registry.Reader`."""

"""Reading an engagement's gates, or one of its calls. None of it writes, or needs a secret."""

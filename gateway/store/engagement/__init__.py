"""An engagement's folder: its artifacts, its records and the bytes that reviewers were shown."""

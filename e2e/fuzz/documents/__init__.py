"""The targets that read what reviewers are shown."""

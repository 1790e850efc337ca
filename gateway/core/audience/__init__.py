"""Who sees what: which rounds, whose comments, and how much of the firm's own notes."""

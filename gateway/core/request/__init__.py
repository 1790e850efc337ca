"""What a reviewer is asked: its wording, its fields, and the files that belong to it."""

"""Setting a gateway up: its state folder, its channels, its people and its service."""

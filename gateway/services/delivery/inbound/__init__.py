"""What comes back through a channel: listening for replies, collecting those that were missed, and acting on them."""

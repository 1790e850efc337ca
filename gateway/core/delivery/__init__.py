"""The rules of delivery: what is due to whom and when, and what a reply says."""

"""Answers that a reviewer's own device signs, so that nobody need trust the gateway's key."""

"""The rows that need no more than a gateway of their own, or one that they are given."""

"""A round's files in a page, and the addresses that give their bytes and pictures."""

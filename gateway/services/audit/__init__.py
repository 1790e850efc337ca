"""Proving and keeping records: verify, export, backup, restore, adopt and trusted keys."""

"""Cutting a document to what one page shows."""

"""Readers of one site each. When one fails, the page is read as any other."""

"""The three things that a client does: search the web, search X, read a page."""

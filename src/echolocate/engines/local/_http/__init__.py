"""Downloading a page as a browser would, and having it converted."""

"""Answering a question from the pages under an address."""

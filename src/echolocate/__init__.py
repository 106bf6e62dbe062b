"""Web search, X search and page reading, with sources, for text models that have none."""

__version__ = "0.1.0"

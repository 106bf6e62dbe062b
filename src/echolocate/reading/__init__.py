"""From a URL to the Markdown that a model reads."""

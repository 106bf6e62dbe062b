"""The three tools that a model calls, defined once: schema, argument check, and the text that it reads."""

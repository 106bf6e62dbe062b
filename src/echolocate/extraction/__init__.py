"""From bytes to a Document, with no network."""

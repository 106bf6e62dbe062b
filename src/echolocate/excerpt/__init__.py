"""From a Document to what the model sees: a part, the outline, or the passages for a question."""

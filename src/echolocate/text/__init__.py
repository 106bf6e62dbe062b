"""Pure helpers for the text that vendors and users send."""

"""Chromium as the judge of what a page says: `chromium` asks it, `agreement` compares, and `markup` makes pages up."""

"""Passages for a question. `passages.py` runs the steps: `matching`, `ranking` of `chunks`, `picking` and `notes`."""

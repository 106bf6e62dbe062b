"""Benchmarks. `python scripts/bench.py` runs them; each module here prints one section as Markdown."""

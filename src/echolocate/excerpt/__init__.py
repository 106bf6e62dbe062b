"""Choosing what a reply shows of a document: a part, its headings, or the passages for a question.

A *segment* is a sentence, a row or a line, and a *scope* is a container of them. A reply is a set of segments, each
with the *labels* that it stands under. `choose.py` is the way in.
"""

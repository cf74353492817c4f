"""Comparing with the papers: their printed figures, their conventions, and our verdicts."""

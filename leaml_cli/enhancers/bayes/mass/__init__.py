"""Sampling the degrees that the mass rule allows. Arrays of scores are (labels, rows)."""

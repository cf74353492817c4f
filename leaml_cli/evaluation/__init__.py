"""Metrics, ranks and statistical tests."""

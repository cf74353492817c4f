"""Metrics, ranks, statistical tests and the audit."""

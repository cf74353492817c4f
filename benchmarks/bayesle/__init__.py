"""The figures in docs/bayesle.md."""

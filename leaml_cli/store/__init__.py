"""A run's folder: its cells, its scores and its manifest."""

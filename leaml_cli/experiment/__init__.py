"""Configs, plans, splits, the runner and the store of results."""

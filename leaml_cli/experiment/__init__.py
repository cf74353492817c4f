"""From a config to its fitted cells: the plan, the runner and its workers."""

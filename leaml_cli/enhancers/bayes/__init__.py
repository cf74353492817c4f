"""The pieces of BayesLE. docs/bayesle.md shows how they fit together."""

"""The pieces of BayesLE. In all of them an array of scores is (labels, rows)."""

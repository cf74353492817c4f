"""A method together with the preparation of its features: built, tuned, fitted and saved."""

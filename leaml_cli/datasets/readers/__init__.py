"""One reader for each file format. Each gives a `Sheet`, or a dict of named matrices."""

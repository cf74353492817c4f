"""One reader for each file format. Each gives a `Table`, or a dict of named matrices."""

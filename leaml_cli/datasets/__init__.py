"""Data sets: the registry, the readers, binarisation and generated sets."""

"""The numerical pieces that the methods share."""

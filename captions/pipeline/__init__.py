"""Puts the steps together, to read a whole file."""

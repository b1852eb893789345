"""Finds the places where a term may be, and how the text differs from it there."""

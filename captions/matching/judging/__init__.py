"""Decides whether a candidate is the term: certainly, likely, or not at all."""

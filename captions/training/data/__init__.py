"""Synthetic lines and frames, and what they are drawn from."""

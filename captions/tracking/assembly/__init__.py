"""From finished tracks to captions."""

"""One finder for each kind of contact."""

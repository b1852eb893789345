"""Videos, where they came from, and what was read and found in them."""

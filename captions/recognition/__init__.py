"""From the picture of one line to its text."""

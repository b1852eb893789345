"""The default finder and its parts."""

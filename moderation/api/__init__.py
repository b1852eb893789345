"""The HTTP API. root.py joins its parts."""

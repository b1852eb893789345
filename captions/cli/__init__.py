"""The commands that need no site, and their output formats."""

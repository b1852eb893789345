"""A whole site in one file that any later release loads, on any database and storage. docs/backup.md has the format."""

"""What the views build their pages and downloads from."""

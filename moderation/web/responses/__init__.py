"""Answers that are more than one page: long lists, pieces of a file, and spreadsheets."""

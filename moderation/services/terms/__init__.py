"""The keyword lists: changing them, and having them ready to match."""

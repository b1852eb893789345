"""The processes that work in the background, and how they are handed their tasks."""

"""Having a video read, for the first time or again."""

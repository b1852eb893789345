"""How characters and words are written in each language, and their plain forms."""

"""How videos come in: as files, in batches, or by address."""

"""One module for each model that can be rebuilt."""

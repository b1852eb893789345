"""The tables of the three papers, measured anew."""

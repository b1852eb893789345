"""The pages on which moderators find, watch and decide clips."""

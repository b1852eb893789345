"""What moderators do with a clip."""

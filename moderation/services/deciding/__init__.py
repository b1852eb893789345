"""What moderators do with a video."""

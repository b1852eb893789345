"""Single frames, from a video or from a picture file."""

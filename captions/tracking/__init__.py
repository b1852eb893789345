"""Follows each line from frame to frame, and makes captions of the tracks."""

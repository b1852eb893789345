"""Tells by their captions that two videos are the same advert."""

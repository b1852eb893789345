"""Builds the parts that a recipe names."""

from captions.pipeline.recipe import Recipe
from captions.tracking.tracker import Scan


def tracker_for(recipe: Recipe) -> Scan:
    return Scan(recipe)

"""Builds the readers, the finder and the tracker that a recipe names."""

from functools import partial

from captions.detection.scouting.scouted import ScoutedFinder
from captions.papers import finder as papers
from captions.pipeline.recipe import Recipe
from captions.recognition import easy
from captions.recognition.recogniser import Readers, recognise
from captions.tracking.tracker import Tracker


def tracker_for(recipe: Recipe) -> Tracker:
    recipe.check_names()
    read = easy.reader(recipe.languages) if recipe.engine else recognise
    if recipe.method:
        readers = Readers(papers.reader(recipe.method, read), read)
        return Tracker(readers, partial(papers.PaperFinder, recipe.method), recipe.thorough)
    return Tracker(Readers(read, read), ScoutedFinder, recipe.thorough)

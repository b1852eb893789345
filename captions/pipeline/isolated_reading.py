"""`captions.read` in a child. The caller loads neither FFmpeg nor the models."""

from collections.abc import Callable
from pathlib import Path

from captions.caption import Reading
from captions.pipeline.recipe import Recipe
from captions.process.isolation import Progress, isolated, pulse


def read_isolated(path: Path, recipe: Recipe, watch: Callable[[Progress], None] | None = None) -> Reading:
    return isolated(_read, path.absolute(), recipe, watch=watch)


def warm_up() -> None:
    """Has a child load the models, so that the first video need not wait for that."""
    isolated(_load)


def _load() -> None:
    from captions import models
    from captions.pipeline import reading  # noqa: F401

    models.load_all()


def _read(path: Path, recipe: Recipe) -> Reading:
    from captions.pipeline.reading import read

    return read(path, **recipe._asdict(), progress=pulse)

"""`captions.read` in a child. The caller loads neither FFmpeg nor the models."""

from collections.abc import Callable
from pathlib import Path

import captions
from captions.caption import Reading
from captions.isolation import Progress, isolated, pulse
from captions.recipe import Recipe


def read_isolated(path: Path, recipe: Recipe, watch: Callable[[Progress], None] | None = None) -> Reading:
    return isolated(_read, path.absolute(), recipe, watch=watch)


def _read(path: Path, recipe: Recipe) -> Reading:
    return captions.read(path, **recipe._asdict(), progress=pulse)

"""The choices that a user has in how a video is read."""

from typing import NamedTuple

METHODS = ("song", "huang", "jung")
ENGINES = ("easyocr",)


class RecipeError(Exception):
    """Nothing can be read this way on this machine. The message says why, and what to do."""


class Recipe(NamedTuple):
    """`method` finds the lines and `engine` reads them; empty is the default. Only an engine takes `languages`."""

    thorough: bool = False
    method: str = ""
    engine: str = ""
    languages: tuple[str, ...] = ()

    def check(self) -> None:
        """Raises RecipeError unless videos can be read this way. Loads no model."""
        for kind, name, known in (("method", self.method, METHODS), ("engine", self.engine, ENGINES)):
            if name and name not in known:
                raise RecipeError(f"There is no {kind} named {name!r}. Choose from: {', '.join(known)}.")
        if self.languages and not self.engine:
            raise RecipeError("The default engine needs no languages. They are for EasyOCR.")

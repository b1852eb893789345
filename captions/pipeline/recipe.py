"""The choices that a user has in how a video is read. The site imports this, so it loads no large library."""

import os
import subprocess
import sys
from typing import NamedTuple

from captions.errors import RecipeError

METHODS = ("song", "huang", "jung")  # Each is a module of captions.papers.
ENGINES = ("easyocr",)


class Recipe(NamedTuple):
    """`method` finds the lines and `engine` reads them; empty is the default. Only an engine takes `languages`."""

    thorough: bool = False
    method: str = ""
    engine: str = ""
    languages: tuple[str, ...] = ()

    def check(self) -> None:
        """Raises RecipeError unless videos can be read this way. An engine is tried in a process of its own."""
        self.check_names()
        if self.engine:
            command = [sys.executable, "-P", "-m", "captions.recognition.easy", *self.languages]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            tried = subprocess.run(command, capture_output=True, text=True, env=environment)
            if tried.returncode:
                raise RecipeError((tried.stdout or tried.stderr or "EasyOCR crashed.").strip().splitlines()[-1])

    def check_names(self) -> None:
        for kind, name, known in (("method", self.method, METHODS), ("engine", self.engine, ENGINES)):
            if name and name not in known:
                raise RecipeError(f"There is no {kind} named {name!r}. Choose from: {', '.join(known)}.")
        if self.languages and not self.engine:
            raise RecipeError("The default engine needs no languages. They are for EasyOCR.")

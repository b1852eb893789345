"""The choices that a user has in how a video is read, and the parts that they stand for."""

import os
import subprocess
import sys
from typing import TYPE_CHECKING, NamedTuple

from captions.errors import RecipeError

# The site's pages use this module, and should not wait for OpenCV and the models to load.
if TYPE_CHECKING:
    from captions.detection.interface import Finder, Progress, Readers
    from captions.geometry import Box

METHODS = ("song", "huang", "jung")
ENGINES = ("easyocr",)


class Recipe(NamedTuple):
    """`method` finds the lines and `engine` reads them; empty is the default. Only an engine takes `languages`."""

    thorough: bool = False
    method: str = ""
    engine: str = ""
    languages: tuple[str, ...] = ()

    def check(self) -> None:
        """Raises RecipeError unless videos can be read this way. An engine is tried in a process of its own."""
        self._check_names()
        if self.engine:
            command = [sys.executable, "-P", "-m", "captions.recognition.easy", *self.languages]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            tried = subprocess.run(command, capture_output=True, text=True, env=environment)
            if tried.returncode:
                raise RecipeError((tried.stdout or tried.stderr or "EasyOCR crashed.").strip().splitlines()[-1])

    def _check_names(self) -> None:
        for kind, name, known in (("method", self.method, METHODS), ("engine", self.engine, ENGINES)):
            if name and name not in known:
                raise RecipeError(f"There is no {kind} named {name!r}. Choose from: {', '.join(known)}.")
        if self.languages and not self.engine:
            raise RecipeError("The default engine needs no languages. They are for EasyOCR.")

    def readers(self) -> "Readers":
        from captions.detection.interface import Readers
        from captions.recognition.recogniser import Reader, recognise

        self._check_names()
        read: Reader = recognise
        if self.engine:
            from captions.recognition import easy

            read = easy.reader(self.languages)
        if self.method:
            from captions.papers.finder import reader

            return Readers(reader(self.method, read), read)
        return Readers(read, read)

    def finder(self, scan: "Progress", frame: "Box") -> "Finder":
        if self.method:
            from captions.papers.finder import PaperFinder

            return PaperFinder(scan, self.method)
        from captions.detection.scouted import ScoutedFinder

        return ScoutedFinder(scan, frame)

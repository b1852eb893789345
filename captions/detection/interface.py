"""What the tracker asks of a finder, which is a way to find new lines, and what a finder may ask in return."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from captions.video.pictures.picture import Picture, Strip


class FoundLine(NamedTuple):
    """A line with the margin that reading needs. `outline` is the letters alone, if that is known.

    `certain` says that it is surely text, even if it cannot be read.
    """

    strip: Strip
    certain: bool = False
    outline: Strip | None = None


class TrackedLine(Protocol):
    """What a finder may use of a `Track`."""

    strip: Strip
    origin: Strip

    @property
    def moving(self) -> bool: ...
    @property
    def just_moved(self) -> bool: ...
    @property
    def swept_area(self) -> Strip: ...
    def seen_again(self, picture: Picture, line: FoundLine) -> None: ...


class TrackerState(Protocol):
    """What a finder may use of the `Tracker`."""

    def text_tracks(self) -> Sequence[TrackedLine]: ...
    def is_tracked(self, strip: Strip, picture: Picture) -> bool: ...
    def spend(self, work: float, picture: Picture) -> bool: ...


class Finder(Protocol):
    """One is made for each frame size. The tracker starts to follow each line before it asks for the next."""

    def update(self, picture: Picture) -> None:
        """Takes in the next sampled picture."""

    def find(self, picture: Picture, hints: list[Strip]) -> Iterator[FoundLine]:
        """The new lines of that picture. Lines have just changed at the `hints`."""

    def find_near(self, picture: Picture, places: list[Strip]) -> Iterator[FoundLine]:
        """The new lines at these places of that picture."""

    def sees_text(self, strip: Strip, besides: list[Strip]) -> bool:
        """Whether there seems to be text in the strip, outside the others."""

    def forget(self, strip: Strip) -> None:
        """The line here has ended."""

"""What a scan asks of a way to find lines, and what it tells it in return."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from captions.recognition.recogniser import Reader
from captions.video.picture import Picture, Strip

if TYPE_CHECKING:
    from captions.tracking.track import Track


class Found(NamedTuple):
    """A line with the room around it that reading needs. `outline` is the letters alone, if that is known.

    `vouched` says that it is surely text, even if it cannot be read.
    """

    strip: Strip
    vouched: bool = False
    outline: Strip | None = None


class Readers(NamedTuple):
    """`check` tells whether a line has changed. It sees the line as it is, since binarising is swayed by footage."""

    read: Reader
    check: Reader


class Progress(Protocol):
    following: "list[Track]"

    def explained(self) -> list[Strip]: ...
    def known(self, strip: Strip, picture: Picture) -> bool: ...
    def afford(self, work: float, picture: Picture) -> bool: ...


class Finder(Protocol):
    """One is made for each frame size. The scan begins to follow each line before it asks for the next."""

    def watch(self, picture: Picture) -> None:
        """Take in the next picture."""

    def anywhere(self, picture: Picture, hints: list[Strip]) -> Iterator[Found]:
        """The new lines of that picture. Lines have just changed at the `hints`."""

    def near(self, picture: Picture, places: list[Strip]) -> Iterator[Found]:
        """The new lines at these places of that picture."""

    def suspects(self, strip: Strip, besides: list[Strip]) -> bool:
        """Whether there seems to be text in the strip, outside the others."""

    def forget(self, strip: Strip) -> None:
        """The line here has ended."""

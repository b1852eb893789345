"""The values that reading a video gives: characters, captions and the whole reading."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from captions.geometry import Box


class Character(NamedTuple):
    """One code point of a caption, which stood in `box` at `time` seconds.

    `runners_up` holds the other characters that the recogniser seriously weighed, likeliest first.
    """

    text: str
    box: Box
    time: float
    confidence: float
    runners_up: str = ""


class Sighting(NamedTuple):
    """A stretch of text is on screen from `start` to `end`, and the frame at `time` shows it in `box`."""

    start: float
    end: float
    time: float
    box: Box


@dataclass(frozen=True, slots=True)
class Caption:
    """One line of text, on screen from `start` to `end` seconds after the first frame.

    `characters` has one entry for each code point of `text`. `velocity` is in pixels a second, and is zero unless the
    line moves. `stream` is the index of the video stream whose frames show the line, or that a subtitle track plays
    over; `subtitle` says that the line comes from such a track, and so is not in the frames themselves. `code` says
    that the text is the payload of a QR code; each of its characters then has the box of the whole code.
    """

    text: str
    start: float
    end: float
    box: Box
    confidence: float
    characters: tuple[Character, ...]
    velocity: tuple[float, float] = (0.0, 0.0)
    stream: int = 0
    subtitle: bool = False
    code: bool = False

    @property
    def runners_up(self) -> dict[int, str]:
        """The runners-up by index in `text`, only where there are any."""
        return {index: c.runners_up for index, c in enumerate(self.characters) if c.runners_up}

    def locate(self, start: int, end: int) -> Sighting:
        """When and where `text[start:end]` can be seen."""
        characters = self.characters[start:end]
        time = characters[len(characters) // 2].time
        vx, vy = self.velocity

        def box_at(time: float) -> Box:
            return Box.around(c.box.moved(vx * (time - c.time), vy * (time - c.time)) for c in characters)

        # A ticker is read piece by piece, so part of the text may have been outside the picture at that time.
        if len({c.time for c in characters}) > 1 and (vx or vy):
            time = round(min(max(time + self._delay(box_at(time)), self.start), self.end), 3)
        # A moving line enters the picture long before its later words do, so they start when they are seen.
        return Sighting(time if vx or vy else self.start, self.end, time, box_at(time))

    def _delay(self, box: Box) -> float:
        """In how many seconds a box that moves with the line is wholly in the picture. Negative if that is past."""
        # The picture reaches at least as far as the line was seen.
        if abs(self.velocity[0]) >= abs(self.velocity[1]):
            speed, place, length, reach, margin = self.velocity[0], box.x, box.width, self.box.right, box.height
        else:
            speed, place, length, reach, margin = self.velocity[1], box.y, box.height, self.box.bottom, box.width
        if 0 <= place <= reach - length:
            return 0.0
        room = max(0, reach - length)
        margin = min(margin, room // 2)
        return ((margin if place < 0 else room - margin) - place) / speed

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"characters": [character._asdict() for character in self.characters]}


class Unread(NamedTuple):
    """A line that is illegible, or in an unknown script. The frame at `time` shows it in `box`."""

    start: float
    end: float
    time: float
    box: Box
    stream: int = 0


@dataclass(slots=True)
class Reading:
    """All that was read in one video. `reason` says why not all of it was, and is empty otherwise."""

    captions: list[Caption] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    duration: float = 0.0
    width: int = 0
    height: int = 0
    reason: str = ""

    @property
    def complete(self) -> bool:
        return not self.reason

    def note(self, reason: str) -> None:
        """Keeps the first reason."""
        self.reason = self.reason or reason

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("complete", "reason", "duration", "width", "height")}
        return fields | {
            "captions": [caption.to_json() for caption in self.captions],
            "unread": [line._asdict() for line in self.unread],
        }

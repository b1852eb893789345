"""One line, from the frame where it was read until it changes or leaves."""

import math
from collections.abc import Iterable

import numpy as np

from captions.edges import Edges, Likeness
from captions.picture import Image, Picture, Strip
from captions.recogniser import Text, recognise

HELD = 0.6  # Share of its edges that a line must keep.
CALM = 0.17  # Share of one character's edges that may change unnoticed. Turning a 6 into an 8 changes more.
REPLACED = 0.6  # Share from which a character has surely changed, however restless the footage.
STIRRED = 0.25  # Line heights that a line must travel to count as moving.
REFRESH = 0.4  # Share of the frame that a ticker travels before its newer part is read.
SECOND_LOOK = 4  # Frames whose mean is read when the first reading is in doubt.


def boundary(before: Picture, after: Picture) -> float:
    """When a change between two frames happened, given that any frames between them were not decoded."""
    return (min(before.time + before.duration, after.time) + after.time) / 2


class Track:
    """`origin` is where the line was at `time`, when it was read; `first` and `strip` are where it began and is now."""

    def __init__(self, picture: Picture, strip: Strip, velocity: tuple[float, float]) -> None:
        self.frame = picture.box
        self.origin = self.first = self.strip = strip
        self.time = self.start = self.end = self.first_seen = self.last_seen = picture.time
        self.edges = Edges(picture, strip)
        self.step = velocity  # The latest velocity, which foretells the next place.
        self.patience = 0.0  # Seconds for which a small change is put down to the footage.
        self.hides = False  # Whether unread text has come in behind it.
        self.likeness = Likeness(1, 0)
        crop = strip.crop(picture)
        self.text: Text = recognise(crop)
        self._crops: list[Image] = [crop] if self.text.doubtful else []

    @property
    def moving(self) -> bool:
        return math.dist(self.first[:2], self.strip[:2]) > STIRRED * self.strip.height

    @property
    def velocity(self) -> tuple[float, float]:
        if not self.moving:
            return 0.0, 0.0
        seconds = self.last_seen - self.first_seen
        return (self.strip.x - self.first.x) / seconds, (self.strip.y - self.first.y) / seconds

    @property
    def wake(self) -> Strip:
        """The line, and the part of its row that it has passed over. A ticker's next words come in there."""
        return self.strip.joined(self.origin)

    @property
    def due(self) -> bool:
        """Whether it has moved so far that its row should be read again."""
        along, across = self.origin.offset(self.strip)
        room = abs(self.origin.project(self.frame.width, self.frame.height)[0])
        thin = self.origin.grown(-self.origin.length / 2 + 1, 0).box
        half_out = thin.within(self.frame) != thin
        return (self.hides and abs(along) > REFRESH * room) or (half_out and abs(across) > 1.5 * self.origin.height)

    def _fit(self, picture: Picture, strip: Strip) -> tuple[Likeness, Strip]:
        along = self.origin.offset(strip)[0]
        return self.edges.compare(picture, strip, along if abs(along) > 1.5 else 0), strip

    def _find(self, picture: Picture, known: Strip, seconds: float) -> tuple[Likeness, Strip]:
        """The line's likeness and place, `seconds` after it was known to be somewhere."""
        best = self._fit(picture, known.moved(self.step[0] * seconds, self.step[1] * seconds))
        if best[0].changed > CALM or any(self.step):
            nudged = self._fit(picture, self.edges.nudge(picture, best[1]))
            if nudged[0].held > best[0].held + (0 if any(self.step) else 0.03):
                best = nudged
        if best[0].held < HELD:
            found = self._fit(picture, self.edges.seek(picture, known, abs(seconds)))
            if found[0].held > (1 + HELD) / 2:
                best = found
        return best

    def _same(self, likeness: Likeness, picture: Picture) -> bool:
        # Resampling at a new offset disturbs a moving line's edges.
        tolerant = any(self.step) or abs(picture.time - self.time) < self.patience
        return likeness.held > HELD and likeness.changed < (REPLACED if tolerant else CALM)

    def _move(self, strip: Strip, known: Strip, seconds: float) -> None:
        dx, dy = strip.x - known.x, strip.y - known.y
        self.step = (dx / seconds, dy / seconds) if math.hypot(dx, dy) > 0.4 else (0.0, 0.0)

    def follow(self, picture: Picture) -> bool:
        """Whether the line is still there, unchanged, in this later picture."""
        seconds, step = picture.time - self.last_seen, self.step
        self.likeness, strip = self._find(picture, self.strip, seconds)
        self._move(strip, self.strip, seconds)
        if not self._same(self.likeness, picture):
            self.step = step
            return False
        self.strip, self.last_seen = strip, picture.time
        if self._crops and strip.box.within(self.frame).area > 0.8 * self.origin.box.within(self.frame).area:
            self._crops.append(strip.crop(picture))
            if len(self._crops) == SECOND_LOOK:
                self._read_again()
        return True

    def _read_again(self) -> None:
        """In the mean of several frames, noise and moving footage fade and the line stays."""
        if len(self._crops) > 1:
            again = recognise(np.mean(self._crops, 0, np.float32).astype(np.uint8))
            self.text = max(self.text, again, key=lambda text: text.merit)
        self._crops = []

    def trace_back(self, picture: Picture, earlier: Iterable[Picture], not_before: float) -> None:
        """Find the line's first frame among the earlier ones, which come latest first."""
        for before in earlier:
            self.start = boundary(before, picture)
            if before.time < not_before:
                return
            seconds, step = before.time - picture.time, self.step
            likeness, strip = self._find(before, self.first, seconds)
            if likeness.held < HELD or likeness.changed > REPLACED:
                self.step = step
                return
            self._move(strip, self.first, seconds)
            picture, self.first, self.first_seen, self.start = before, strip, before.time, before.time

    def finish(self, pictures: list[Picture]) -> None:
        """Find the line's last frame. It is in the first of these pictures, and gone from the last if there are more."""
        self.end = pictures[0].time + pictures[0].duration
        for before, picture in zip(pictures, pictures[1:], strict=False):
            self.end, seconds = boundary(before, picture), picture.time - self.last_seen
            if picture is pictures[-1]:
                break
            likeness, _ = self._fit(picture, self.strip.moved(self.step[0] * seconds, self.step[1] * seconds))
            if likeness.held < HELD or likeness.changed > max(CALM, self.likeness.changed * 0.6):
                break
        self._read_again()

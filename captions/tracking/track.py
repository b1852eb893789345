"""One line, from the frame where it was read until it changes or leaves."""

import math
from collections.abc import Iterable
from functools import cache, partial
from itertools import pairwise

import numpy as np

from captions.detection.interface import Found, Readers
from captions.recognition.recogniser import Text
from captions.tracking.edges import BEYOND, Edges, Likeness
from captions.video.picture import Image, Picture, Strip, resized

HELD = 0.6  # Share of its edges that a line must keep.
CALM = 0.18  # Share of one character's edges that may change unchecked. Turning a 6 into an 8 changes more.
REPLACED = 0.55  # The same for a line that moves, which resampling disturbs, and for what is not text.
STIRRED = 0.25  # Line heights that a line must travel, in more than one step, to count as moving.
REFRESH = 0.5  # Share of the frame that a ticker travels before its newer part is read.
GLIMPSE = 0.5  # Seconds under which a character or two at the border are the end of a line that slides past.
SECOND_LOOK = 4  # Frames whose mean is read when the first reading is in doubt.
NARROW = 0.45  # Line heights to a character, under which that second reading is of a stretched line.
SAME_OUTLINE = 0.85  # Share of their area under which two outlines of a line are worth a reading each,
MOST_REREADS, MOST_OUTLINES = 3, 50  # this many times. The latter bounds what a lasting line keeps.
FOREIGN = 0.95  # Probability of an unknown script that puts a line before a person,
FOREIGN_HEIGHT, FOREIGN_LENGTH = 12, 2.5  # if it is this many pixels tall and this many heights long.


def boundary(before: Picture, after: Picture) -> float:
    """When a change between two frames happened, given that any frames between them were not decoded."""
    return (min(before.time + before.duration, after.time) + after.time) / 2


class Track:
    """The line was at `first` when first seen, at `origin` at the `time` of reading, and at `strip` when last seen."""

    def __init__(self, picture: Picture, line: Found, velocity: tuple[float, float], readers: Readers) -> None:
        self.frame, self._vouched, (self._read, self._check) = picture.box, line.vouched, readers
        self.outlines = [line.outline] if line.outline else []  # Where the finder saw the letters, at each look.
        self.start = self.end = self.first_seen = self.last_seen = picture.time
        self.step = velocity  # The latest velocity, which foretells the next place.
        self.hides = False  # Whether unread text has come in behind it.
        self.likeness = Likeness(1, np.zeros(1))
        self._moves = self._rereads = 0
        crop = line.strip.crop(picture)
        self._settle(picture, line.strip, crop, self._read(crop))

    def _settle(self, picture: Picture, strip: Strip, crop: Image, text: Text) -> None:
        self.origin = self.first = self.strip = strip
        self.time, self.text, self._edges = picture.time, text, Edges(picture, strip)
        self._plain = cache(partial(self._check, crop))
        self._crops: list[Image] = [crop] if text.doubtful and not text.hopeless else []

    def seen_again(self, picture: Picture, line: Found) -> None:
        """The finder has outlined this still line anew. If it does so differently, that may read better."""
        if line.outline and len(self.outlines) < MOST_OUTLINES:
            self.outlines.append(line.outline)
        old, new = self.strip.box, line.strip.box
        if old.match(new) < SAME_OUTLINE and self._rereads < MOST_REREADS:
            self._rereads += 1
            crop = line.strip.crop(picture)
            text = self._read(crop)
            if text.legible and (text.merit > self.text.merit or (text.text == self.text.text and new.area < old.area)):
                self._settle(picture, line.strip, crop, text)

    def succeed(self, earlier: "Track") -> None:
        """The same line can binarise differently on other footage. It then takes the better reading both times."""
        binarised = self._read is not self._check
        alike = binarised and earlier.is_text and self.strip.box.match(earlier.strip.box) > SAME_OUTLINE
        if alike and self._plain().text == earlier._plain().text:
            self.text = earlier.text = max(self.text, earlier.text, key=lambda text: text.merit)
            self._crops = []

    @property
    def foreign(self) -> bool:
        large = self.origin.height >= FOREIGN_HEIGHT and self.origin.length >= FOREIGN_LENGTH * self.origin.height
        return self._vouched and large and self.text.foreign > FOREIGN and self._as_seen.foreign > FOREIGN

    @property
    def _as_seen(self) -> Text:
        """What the line says if it is not binarised, which can make writing of twigs."""
        return self.text if self._read is self._check else self._plain()

    @property
    def is_text(self) -> bool:
        """What is not is followed only so that it is not read again, and never hides anything from the scout."""
        return self.text.legible or self.foreign

    @property
    def moving(self) -> bool:
        return self._moves > 1 and math.dist(self.first[:2], self.strip[:2]) > STIRRED * self.strip.height

    @property
    def velocity(self) -> tuple[float, float]:
        if not self.moving:
            return 0.0, 0.0
        seconds = self.last_seen - self.first_seen
        return (self.strip.x - self.first.x) / seconds, (self.strip.y - self.first.y) / seconds

    @property
    def wake(self) -> Strip:
        """The line, and the part of its row that it has passed over. A ticker's next words come in there."""
        return self.strip.joined(self.origin) if self.moving or any(self.step) else self.strip

    @property
    def due(self) -> bool:
        """Whether it has moved so far that its row should be read again."""
        along, across = self.origin.offset(self.strip)
        room = abs(self.origin.project(self.frame.width, self.frame.height)[0])
        coming_in = (
            self._cut and self.strip.box.intersection(self.frame).area >= self.origin.box.intersection(self.frame).area
        )
        return (self.hides and abs(along) > REFRESH * room) or (coming_in and abs(across) > self.origin.height)

    @property
    def _cut(self) -> bool:
        """Whether the border of the frame ran along the line when it was read."""
        return not self.frame.holds(self.origin._replace(length=2).grown(0, 3).box)

    @property
    def readable(self) -> bool:
        """A line that slides in or out is read better when it is whole."""
        at_side = not self.frame.grown(-3, 0).holds(self.origin.box)
        if at_side and len(self.text.letters) < 3 and self.end - self.start < GLIMPSE:
            return False
        if not self._vouched and len(self.text.letters) < 4 and self.text.text.isascii() and self.text.doubtful:
            return False
        return self.text.legible and not (self._cut and self.text.doubtful and any(self.step))

    def place(self, time: float) -> Strip:
        return self.strip.moved(self.step[0] * (time - self.last_seen), self.step[1] * (time - self.last_seen))

    def _fit(self, picture: Picture, strip: Strip) -> tuple[Likeness, Strip]:
        along = self.origin.offset(strip)[0] if any(self.step) else 0
        return self._edges.compare(picture, strip, along if abs(along) > 1.5 else 0), strip

    def _find(self, picture: Picture, known: Strip, seconds: float) -> tuple[Likeness, Strip]:
        """The line's likeness and place, `seconds` after it was known to be somewhere."""
        best = self._fit(picture, known.moved(self.step[0] * seconds, self.step[1] * seconds))
        if any(self.step) or (best[0].held > 0.2 and best[0].changed.max() > CALM):
            nudged = self._fit(picture, self._edges.nudge(picture, best[1]))
            if nudged[0].held > best[0].held + (-0.02 if any(self.step) else 0.03):
                best = nudged
        if best[0].held < HELD and not self.text.hopeless:
            # After a leap, nearly all of the line must be there: one character alone may be another line's.
            strip = self._edges.seek(picture, known, abs(seconds))
            likeness = self._edges.compare(picture, strip)
            if likeness.held > (1 + HELD) / 2 and self.frame.holds(strip.part(-1, 1).box):
                best = likeness, strip
        return best

    def _step(self, strip: Strip, known: Strip, seconds: float) -> None:
        dx, dy = strip.x - known.x, strip.y - known.y
        self.step = (dx / seconds, dy / seconds) if math.hypot(dx, dy) > 0.4 else (0.0, 0.0)
        self._moves += any(self.step)

    def _says_the_same(self, picture: Picture, strip: Strip, changed: Image) -> bool:
        """Read only the part whose edges changed: mostly it is the footage behind the line that did."""
        limit = strip.length / 2 + BEYOND * strip.height
        first, last = ((np.flatnonzero(changed)[[0, -1]] + 0.5) / len(changed) * 2 - 1) * limit
        start, end = max(first - 1.4 * strip.height, -limit), min(last + 1.4 * strip.height, limit)
        part = strip.part(start, end)
        if part.box.intersection(self.frame).area < part.box.area / 2:
            return False

        def letters(text: Text, start: float, end: float, reach: float) -> str:
            near = (g for g in text.glyphs if first - reach < start + g.place * (end - start) < last + reach)
            return "".join(glyph.text for glyph in near if glyph.text.isalnum()).casefold()

        old, new = (self._as_seen, -strip.length / 2, strip.length / 2), (self._check(part.crop(picture)), start, end)
        core, rim = 0.45 * strip.height, 0.8 * strip.height  # A character's place is known only roughly.
        return letters(*old, core) in letters(*new, rim) and letters(*new, core) in letters(*old, rim)

    def follow(self, picture: Picture) -> bool:
        """Whether the line is still there, unchanged, in this later picture."""
        seconds = picture.time - self.last_seen
        self.likeness, strip = self._find(picture, self.strip, seconds)
        if self.likeness.held < HELD:
            return False
        still = not any(self.step)
        self._step(strip, self.strip, seconds)
        changed = self.likeness.changed > (CALM if still and self.text.legible else REPLACED)
        if changed.any():
            if not self.text.legible or not self._says_the_same(picture, strip, changed):
                return False
            if still:
                self._edges.renew(picture, strip)
        self.strip, self.last_seen = strip, picture.time
        if (
            self._crops
            and strip.box.intersection(self.frame).area > 0.9 * self.origin.box.intersection(self.frame).area
        ):
            self._crops.append(strip.crop(picture))
            if len(self._crops) == SECOND_LOOK:
                self._read_again()
        return True

    def _read_again(self) -> None:
        """In the mean of several frames, noise and moving footage fade and the line stays."""
        if self._crops:
            mean = np.asarray(np.mean(self._crops, 0), np.uint8)
            # A loose outline and narrow characters are the other usual causes of doubt.
            height, width = mean.shape[:2]
            tight = mean[height // 12 : height - height // 12]
            stretch = 1.4 if width < NARROW * height * len(self.text.glyphs) else 1
            again = self._read(resized(tight, round(width * stretch), len(tight)))
            self.text = max(self.text, again, key=lambda text: text.merit)
        self._crops = []

    def trace_back(self, picture: Picture, earlier: Iterable[Picture], not_before: float) -> None:
        """Find the line's first frame among the earlier ones, which come latest first."""
        for before in earlier:
            self.start = boundary(before, picture)
            if before.time < not_before:
                return
            seconds = before.time - picture.time
            likeness, strip = self._find(before, self.first, seconds)
            if likeness.held < HELD:
                return
            self._step(strip, self.first, seconds)
            picture, self.first, self.first_seen, self.start = before, strip, before.time, before.time

    def finish(self, pictures: list[Picture]) -> None:
        """Find the line's last frame. It is in the first of these pictures, and gone from the last of several."""
        self.end = pictures[0].time + pictures[0].duration
        for before, picture in pairwise(pictures):
            self.end = boundary(before, picture)
            if picture is pictures[-1] or not self.is_text:
                break
            likeness, _ = self._fit(picture, self.place(picture.time))
            replaced = self.likeness.held > HELD and likeness.changed.max() > 0.7 * self.likeness.changed.max()
            if likeness.held < HELD or replaced:
                break
        self._read_again()

"""One line, from the frame where it was read until it changes or leaves.

In each sampled frame, the line's place is predicted from its last step and tested with the edge check, which also
follows a line that grows, turns or bends. If some edges have changed, only that part is read again, and the track ends
if its letters differ. A doubtful line is read once more from the mean of several frames. The exact first and last
frames are found among those between the samples.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from captions.detection.interface import FoundLine
from captions.geometry import Box
from captions.recognition.recogniser import LONG_LINE, Readers, Text
from captions.tracking.edges import END_MARGIN, Comparison, Edges
from captions.video.pictures.picture import Image, Picture, Strip, resized

MIN_KEPT = 0.6  # Share of its edges that a line must keep.
MIN_KEPT_AFTER_JUMP = 0.8  # The same far from its predicted place, where one character alone may be another line's.
MIN_KEPT_TO_REFINE = 0.2  # The same for a still line to be worth a search within a few pixels.
# By how much more that share must be at another place. A still line should stay, and a moving one is best measured.
REFINE_GAIN, PREDICTED_GAIN = 0.03, 0.02
FIT_GAIN = 0.04  # The same with a change of shape, which can also fit the footage behind a line that has kept its own.
MIN_KEPT_TO_REFIT = 0.4  # Share from which an inexact fit is near enough to improve in a second step.
GOOD_FIT = 0.85  # Share from which a moving line's measured place is not compared with the predicted one.
# Times that a line grows before it is read again. A doubtful line then reads better, and smaller text may show near it.
REREAD_ZOOM_DOUBTFUL, REREAD_ZOOM = 1.3, 1.6
MAX_CHANGE = 0.18  # Share of one character's edges that may change unchecked. Turning a 6 into an 8 changes more.
MAX_CHANGE_MOVING = 0.35  # The same for a line that moves, if blur or resampling has already changed it a little.
MAX_CHANGE_LOOSE = 0.55  # The same for a ticker, which moves over footage, and for what is not legible.
ENDING_CHANGE = 0.7  # Share of the change that ended a line from which an earlier frame already shows the new text.
CHECK_CONTEXT = 1.4  # Line heights that are read on each side of a change, so that no changed character is cut.
# Line heights from a change within which a letter must be confirmed, and may be. Its place is known only roughly.
CHECK_INNER, CHECK_OUTER = 0.45, 0.8
ROUGH_SECONDS = 0.12  # Between the frames tested for the start of a warped or illegible line, which has no exact one.
MIN_STEP = 0.4  # Pixels. A smaller move is the noise of the measurement.
MIN_TICKER_SHIFT = 1.5  # Pixels that a line must have moved along its row before its front may be covered.
TICKER_SLOPE = 5  # The same in times its move across the row.
MIN_TRAVEL = 0.25  # Line heights that a line must travel, in more than one step, to count as moving.
REREAD_TRAVEL = 0.5  # Share of the frame that a ticker travels before its newer part is read.
BORDER = 3  # Pixels from the frame's border within which a line may be cut by it.
MIN_BORDER_SECONDS = 0.5  # For one or two characters at the border. Briefer ones are the end of a passing line.
MEAN_FRAMES = 4  # Frames whose mean is read when the first reading is doubtful.
MEAN_VISIBLE = 0.9  # Share of the line's first visible area that such a frame must show, or the mean would blur.
LOST_END = 1.0  # Line heights from an end of the outline to the nearest symbol's centre, with room for a lost one.
MIN_REREAD_CONFIDENCE = 0.5  # Of a passing line. A worse reading of one almost never becomes legible.
REPEAT_SECONDS = 0.6  # From the last sight of a passing line to the first sight of another track of it.
REPEAT_SHARE = 0.8  # Of the letters that a reading is expected to have right, which another of that line has too.
LOOSE_MARGIN = 12  # The second reading leaves out one row in this many, at the top and at the bottom.
NARROW, STRETCH = 0.45, 1.4  # Characters narrower than this many line heights read better when stretched this much.
SAME_OUTLINE = 0.85  # Overlap (`Box.overlap`) under which two outlines of a line may read differently.
MAX_REREADS, MAX_OUTLINES = 3, 50  # For one track. They bound the time and memory of a line that stays long.
UNKNOWN_SCRIPT = 0.95  # Probability of an unknown script from which a line goes to a person.
UNKNOWN_HEIGHT, UNKNOWN_LENGTH = 12, 2.5  # Its least pixels and line heights. Smaller ones are mostly blurred signs.


def change_time(before: Picture, after: Picture) -> float:
    """When a change between two frames happened, given that any frames between them were not decoded."""
    return (min(before.time + before.duration, after.time) + after.time) / 2


def letters_only(text: Iterable[str]) -> str:
    """What readings are compared by: the letters and digits, without their case."""
    return "".join(filter(str.isalnum, text)).casefold()


def _letters_between(text: Text, extent: tuple[float, float], low: float, high: float) -> str:
    """The letters from `low` to `high` along a line, of a text that was read from this `extent` of it."""
    start, end = extent
    return letters_only(symbol.text for symbol in text.symbols if low < start + symbol.place * (end - start) < high)


def _stops_short(text: Text, strip: Strip) -> bool:
    """Whether a character may be lost at an end of the outline. That leaves the confidence of the others high."""
    places = [symbol.place for symbol in text.symbols]
    return not text.tiny and max(min(places), 1 - max(places)) * strip.length > LOST_END * strip.height


class _Match(NamedTuple):
    """A place where a line may be, and how its edges compare there."""

    comparison: Comparison
    strip: Strip

    @property
    def kept(self) -> float:
        return self.comparison.kept

    @property
    def change(self) -> float:
        return float(self.comparison.changed.max())

    @property
    def is_inexact(self) -> bool:
        """Whether the line seems to be near, but does not fit."""
        return self.kept > MIN_KEPT_TO_REFINE and self.change > MAX_CHANGE

    def or_better(self, other: "_Match", gain: float = 0.0) -> "_Match":
        return other if other.kept > self.kept + gain else self


@dataclass(eq=False)
class Gathered:
    """A line that was read at `time` from glyphs laid out level. `boxes` has the place of each symbol of its text."""

    text: Text
    boxes: list[Box]
    strip: Strip
    time: float
    others: list["Gathered"] = field(default_factory=list)  # Further lines in the same outline, or another order.

    @property
    def all_boxes(self) -> list[Box]:
        return [box for line in (self, *self.others) for box in line.boxes]


class Track:
    """The line was at `first` when first seen, at `origin` at the `time` of reading, and at `strip` when last seen."""

    def __init__(self, picture: Picture, line: FoundLine, velocity: tuple[float, float], readers: Readers) -> None:
        self.frame, self.certain, self._readers = picture.box, line.certain, readers
        self.outlines = [line.outline] if line.outline else []  # Where the finder saw the letters, each time.
        self.start = self.end = self.first_seen = self.last_seen = picture.time
        self.last_velocity = velocity  # Pixels a second in the latest step. It predicts the next place.
        self.has_unread_tail = False  # Whether more text has come in behind it.
        self.comparison = Comparison(1, np.zeros(1))
        self.gathered: Gathered | None = None  # The curved or spaced line that this is a piece of.
        self.is_left_over = False  # Whether it has a doubtful letter that such a line lacks.
        self._moves = self._rereads = 0
        crop = line.strip.crop(picture)
        self._set_reading(picture, line.strip, crop, readers.read(crop))

    def _set_reading(self, picture: Picture, strip: Strip, crop: Image, text: Text) -> None:
        self.origin = self.first = self.strip = strip
        self.time, self.text, self._edges = picture.time, text, Edges(picture, strip)
        self._read_unbinarised = cache(partial(self._readers.check, crop))
        in_doubt = (text.doubtful and not text.hopeless) or (text.legible and _stops_short(text, strip))
        self._crops: list[Image] = [crop] if in_doubt else []

    def seen_again(self, picture: Picture, line: FoundLine) -> None:
        """The finder has outlined this still line again. A different outline may read better."""
        if line.outline and len(self.outlines) < MAX_OUTLINES:
            self.outlines.append(line.outline)
        old, new = self.strip.box, line.strip.box
        if old.overlap(new) < SAME_OUTLINE and self._rereads < MAX_REREADS:
            self._rereads += 1
            crop = line.strip.crop(picture)
            text = self._readers.read(crop)
            tighter = text.text == self.text.text and new.area < old.area
            if text.legible and (text.score > self.text.score or tighter):
                self._set_reading(picture, line.strip, crop, text)

    def share_reading(self, earlier: "Track") -> None:
        """The same line can binarise differently on other footage. Both tracks then take the better reading."""
        alike = self._readers.binarises and earlier.is_text and self.strip.box.overlap(earlier.strip.box) > SAME_OUTLINE
        if alike and self._unbinarised.text == earlier._unbinarised.text:
            self.text = earlier.text = max(self.text, earlier.text, key=lambda text: text.score)
            self._crops = []

    @property
    def _unbinarised(self) -> Text:
        """The reading of the line as it is. Binarising can make twigs look like writing."""
        return self._read_unbinarised() if self._readers.binarises else self.text

    @property
    def unknown_script(self) -> bool:
        large = self.origin.height >= UNKNOWN_HEIGHT and self.origin.length >= UNKNOWN_LENGTH * self.origin.height
        suspected = self.certain and large and self.text.unknown_script > UNKNOWN_SCRIPT
        return suspected and self._unbinarised.unknown_script > UNKNOWN_SCRIPT

    @property
    def is_text(self) -> bool:
        """Other things are followed only so that they are not read again. They hide nothing from the finder."""
        return self.text.legible or self.unknown_script

    @property
    def moving(self) -> bool:
        return self._moves > 1 and math.dist(self.first[:2], self.strip[:2]) > MIN_TRAVEL * self.strip.height

    @property
    def just_moved(self) -> bool:
        return any(self.last_velocity)

    @property
    def velocity(self) -> tuple[float, float]:
        if not self.moving:
            return 0.0, 0.0
        seconds = self.last_seen - self.first_seen
        return (self.strip.x - self.first.x) / seconds, (self.strip.y - self.first.y) / seconds

    @property
    def swept_area(self) -> Strip:
        """The line, and the part of its row that it has passed over. A ticker's next words come in there."""
        return self.strip.joined(self.origin) if self.moving or self.just_moved else self.strip

    @property
    def needs_rereading(self) -> bool:
        """Whether it has grown so much or moved so far that its row should be read again."""
        if self.strip.height > self.origin.height * (REREAD_ZOOM_DOUBTFUL if self.text.doubtful else REREAD_ZOOM):
            return not self.text.hopeless
        if self.strip == self.origin:
            return False
        along, across = self.origin.offset(self.strip)
        room = abs(self.origin.project(self.frame.width, self.frame.height)[0])
        entering = self._was_cut and self._visible_area(self.strip) >= self._visible_area(self.origin)
        tail_is_long = self.has_unread_tail and abs(along) > REREAD_TRAVEL * room
        return tail_is_long or (entering and abs(across) > self.origin.height)

    def _visible_area(self, strip: Strip) -> int:
        return strip.box.intersection(self.frame).area

    @property
    def was_cut_behind(self) -> bool:
        """Whether it moves along its row, and its back end was at the frame's border when it was read."""
        along, across = self.origin.offset(self.strip)
        back = self.origin.slid(-math.copysign(self.origin.length / 2, along))
        return abs(along) > abs(across) and not self.frame.holds(Strip(back.x, back.y, 2 * BORDER, 2 * BORDER).box)

    @property
    def _was_cut(self) -> bool:
        """Whether the border of the frame ran along the line when it was read."""
        return not self.frame.holds(self.origin.part(-1, 1).grown(0, BORDER).box)

    @property
    def reportable(self) -> bool:
        """Whether it should become a caption. A line that slides in or out has a better track when it is whole."""
        text, at_side = self.text, not self.frame.grown(-BORDER, 0).holds(self.origin.box)
        if at_side and text.tiny and self.end - self.start < MIN_BORDER_SECONDS:
            return False
        if not self.certain and len(text.confidences) < LONG_LINE and text.text.isascii() and text.doubtful:
            return False
        along, across = self.origin.project(*self.last_velocity)
        return text.legible and not (self._was_cut and text.doubtful and abs(across) > abs(along))

    def place(self, time: float) -> Strip:
        """Where it is predicted to be."""
        return self._predicted(self.strip, time - self.last_seen)

    def _predicted(self, known: Strip, seconds: float) -> Strip:
        vx, vy = self.last_velocity
        return known.moved(vx * seconds, vy * seconds) if vx or vy else known

    def _travelled(self, strip: Strip) -> float:
        """How far it has moved as a ticker does: along its row, and in one shape."""
        along, across = self.origin.offset(strip)
        along_row = abs(along) > max(MIN_TICKER_SHIFT, TICKER_SLOPE * abs(across))
        return along if along_row and self.just_moved and not self._is_warped else 0

    def _compare(self, picture: Picture, strip: Strip) -> _Match:
        return _Match(self._edges.compare(picture, strip, self._travelled(strip)), strip)

    def _fit(self, picture: Picture, strip: Strip) -> _Match:
        best = _Match(*self._edges.fit(picture, strip))
        if best.kept > MIN_KEPT_TO_REFIT and best.is_inexact:
            return best.or_better(_Match(*self._edges.fit(picture, best.strip)))
        return best

    def _find_near(self, picture: Picture, place: Strip) -> _Match:
        """The line within a few pixels of this place. The cheapest test comes first."""
        if self._is_warped and self.just_moved:
            return self._fit(picture, place)
        if self.just_moved:
            best = self._compare(picture, self._edges.refine(picture, place))
            if best.kept < GOOD_FIT:
                best = best.or_better(self._compare(picture, place), PREDICTED_GAIN)
        else:
            best = self._compare(picture, place)
            if best.is_inexact and not self._is_warped and best.kept + REFINE_GAIN < 1:
                best = best.or_better(self._compare(picture, self._edges.refine(picture, place)), REFINE_GAIN)
        if best.is_inexact:
            fitted = self._fit(picture, best.strip)
            explains_change = fitted.change < min(MAX_CHANGE, best.change / 2)
            if fitted.kept > MIN_KEPT:
                best = best.or_better(fitted, 0 if self._is_warped or explains_change else FIT_GAIN)
        return best

    def _find_far(self, picture: Picture, known: Strip, seconds: float) -> _Match | None:
        found = self._edges.search(picture, known, seconds)
        if found is None:
            return None
        fitted = _Match(*self._edges.fit(picture, found))
        if self._is_warped or fitted.kept < MIN_KEPT_TO_REFIT:
            return fitted
        refined = self._edges.refine(picture, found)
        return _Match(self._edges.compare(picture, refined), refined).or_better(fitted, FIT_GAIN)

    def _find(self, picture: Picture, known: Strip, seconds: float) -> _Match:
        """The best place for the line, `seconds` after it was known to be somewhere."""
        best = self._find_near(picture, self._predicted(known, seconds))
        if best.kept < MIN_KEPT and not self.text.hopeless:
            far = self._find_far(picture, known, abs(seconds))
            if far and far.kept > MIN_KEPT_AFTER_JUMP and self.frame.holds(far.strip.part(-1, 1).box):
                return far
        return best

    @property
    def _is_warped(self) -> bool:
        """Whether its size or angle has changed since it was first seen."""
        return self.first[2:] != self.origin[2:] or self.strip[2:] != self.origin[2:]

    def _record_step(self, strip: Strip, known: Strip, seconds: float) -> None:
        dx, dy = strip.x - known.x, strip.y - known.y
        self.last_velocity = (dx / seconds, dy / seconds) if math.hypot(dx, dy) > MIN_STEP else (0.0, 0.0)
        self._moves += self.just_moved

    def _says_the_same(self, picture: Picture, strip: Strip, changed: Image) -> bool:
        """Reads only the part whose edges changed. Usually only the footage behind the line did."""
        limit, context = strip.length / 2 + END_MARGIN * strip.height, CHECK_CONTEXT * strip.height
        columns = np.flatnonzero(changed)[[0, -1]]
        first, last = ((columns + 0.5) / len(changed) * 2 - 1) * limit  # Pixels from the line's centre.
        extent = max(first - context, -limit), min(last + context, limit)
        part = strip.part(*extent)
        if self._visible_area(part) < part.box.area / 2:
            return False
        old = partial(_letters_between, self._unbinarised, (-strip.length / 2, strip.length / 2))
        new = partial(_letters_between, self._readers.check(part.crop(picture)), extent)
        inner = first - CHECK_INNER * strip.height, last + CHECK_INNER * strip.height
        outer = first - CHECK_OUTER * strip.height, last + CHECK_OUTER * strip.height
        return old(*inner) in new(*outer) and new(*inner) in old(*outer)

    def _allowed_change(self, strip: Strip) -> float:
        """The change that needs no check at this next place."""
        if not self.text.legible or abs(self._travelled(strip)) > strip.height:
            return MAX_CHANGE_LOOSE
        noise = float(self.comparison.changed.max()) if self.just_moved else 0
        return min(MAX_CHANGE + noise, MAX_CHANGE_MOVING)

    def follow(self, picture: Picture) -> bool:
        """Whether the line is still there, unchanged, in this later picture."""
        seconds = picture.time - self.last_seen
        comparison, strip = self._find(picture, self.strip, seconds)
        allowed, self.comparison = self._allowed_change(strip), comparison
        if self.comparison.kept < MIN_KEPT:
            return False
        still = not self.just_moved
        self._record_step(strip, self.strip, seconds)
        changed = self.comparison.changed > allowed
        if changed.any():
            if not self.text.legible or not self._says_the_same(picture, strip, changed):
                return False
            if self._is_warped:
                self._edges.remember(picture, strip)
            elif still:
                self._edges.refresh(picture, strip)
        self.strip, self.last_seen = strip, picture.time
        wanted = 0 < len(self._crops) < MEAN_FRAMES
        if wanted and self._visible_area(strip) > MEAN_VISIBLE * self._visible_area(self.origin):
            self._crops.append(resized(strip.crop(picture), *self._crops[0].shape[1::-1]))
            if len(self._crops) == MEAN_FRAMES and not self._is_warped:
                self._read_mean()
        return True

    def finalise_text(self, others: Iterable["Track"]) -> None:
        """Gives a brief or warped line its second reading, unless another track has read that line better."""
        promising = self.text.doubtful and self.text.confidence > MIN_REREAD_CONFIDENCE
        if self._crops and promising and not any(map(self._is_read_better_by, others)):
            self._read_mean()

    def _is_read_better_by(self, other: "Track") -> bool:
        early, late = sorted((self, other), key=lambda track: track.time)
        if other.text.score <= self.text.score or late.first_seen - early.last_seen > REPEAT_SECONDS:
            return False
        if early.last_seen > late.time or not early.strip.grown_by_heights(1, 1).box.intersection(late.first.box).area:
            return False
        matcher = SequenceMatcher(None, letters_only(self.text.text), letters_only(other.text.text), autojunk=False)
        return sum(block.size for block in matcher.get_matching_blocks()) >= REPEAT_SHARE * sum(self.text.confidences)

    def disregard(self) -> None:
        """Its outline holds lines that other tracks have read. It is followed only so that it is not read again."""
        self.text, self.certain, self._crops = Text([]), False, []

    def _read_mean(self) -> None:
        """In the mean of several frames, noise and moving footage fade and the line stays."""
        mean = np.asarray(np.sum(self._crops, 0, np.uint16) // len(self._crops), np.uint8)
        # A loose outline and narrow characters are the other usual causes of doubt.
        height, width = mean.shape[:2]
        tight = mean[height // LOOSE_MARGIN : height - height // LOOSE_MARGIN]
        stretch = STRETCH if width < NARROW * height * len(self.text.symbols) else 1
        again = self._readers.read(resized(tight, round(width * stretch), len(tight)))
        self.text = max(self.text, again, key=lambda text: text.score)
        self._crops = []

    def trace_back(self, picture: Picture, earlier: Iterable[Picture], not_before: float) -> None:
        """Finds the line's first frame among the earlier ones, which come latest first."""
        for before in earlier:
            if (self._is_warped or not self.is_text) and picture.time - before.time < ROUGH_SECONDS:
                continue
            self.start = change_time(before, picture)
            if before.time < not_before:
                return
            seconds = before.time - picture.time
            result, strip = self._find(before, self.first, seconds)
            if result.kept < MIN_KEPT:
                return
            self._record_step(strip, self.first, seconds)
            picture, self.first = before, strip
            self.first_seen = self.start = before.time

    def finish(self, pictures: list[Picture]) -> None:
        """Finds the line's last frame. It is in the first of these pictures, and gone from the last of several."""
        self.end, final = pictures[0].time + pictures[0].duration, self.comparison
        for before, picture in pairwise(pictures):
            self.end = change_time(before, picture)
            if picture is pictures[-1] or not self.is_text:
                break
            result = self._compare(picture, self.place(picture.time)).comparison
            replaced = final.kept > MIN_KEPT and result.changed.max() > ENDING_CHANGE * final.changed.max()
            if result.kept < MIN_KEPT or replaced:
                break

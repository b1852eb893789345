"""Decides which text that was found but not read goes to a person.

A line in an unknown script does, and a large one that is illegible. It must last, and it must not be an outline
around lines that were read one by one. So does text that was read only in part: two rows in one outline, or a doubtful
letter that a curved or spaced line has left out.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

import numpy as np

from captions.caption import Unread
from captions.detection.glyphs import centre
from captions.geometry import Box
from captions.recognition.ctc import LIKELY, SURE
from captions.recognition.recogniser import LONG_LINE
from captions.tracking.track import UNKNOWN_SCRIPT, Gathered, Track
from captions.video.pictures.picture import Strip

MIN_HEIGHT = 0.05  # Of the frame's shorter side, for an illegible line. Smaller ones are mostly signs and packaging.
MIN_LENGTH = 2.5  # Its heights. A shorter one is mostly a logo.
MIN_ROWS_LENGTH = 1.5  # The same for an outline around two rows.
ILLEGIBLE_SECONDS = 1.0  # For which it must be on screen.
UNKNOWN_SECONDS = 0.18  # The same for an unknown script: the briefest text that is read, less rounding.
MOVING_SECONDS = 0.8  # The same if it moves, as motion blur makes a known script look unknown.
MAX_PAUSE = 0.5  # Seconds between two tracks at one place that count as the same line.
MIN_TOGETHER = 0.25  # Seconds for which two tracks overlap if they show one text, and do not only follow each other.
MAX_COVERED = 0.3  # Share of an outline that may lie under lines that were read.

# Line heights from the nearest letter of a gathered line. A letter between these is next to the line, but not in it.
MIN_APART, MAX_APART = 0.5, 1.5


class _Candidate(NamedTuple):
    line: Unread
    seconds_needed: float
    is_left_over: bool


def covered_share(box: Box, others: list[Box]) -> float:
    return sum(box.intersection(other).area for other in others) / max(1, box.area)


def is_read(line: Gathered | None) -> TypeGuard[Gathered]:
    return line is not None and line.text.legible and line.text.unknown_script < LIKELY


def _has_letter_beside(track: Track, line: Gathered) -> bool:
    """Digits do not count, as spaced numbers are mostly tables and the axes of charts."""
    read, strip = np.array([centre(box) for box in line.all_boxes]), track.strip
    points = (strip.point(symbol.place) for symbol in track.text.symbols if symbol.text.isalpha())
    distances = (np.abs(read - point).min() / line.strip.height for point in points)
    return strip.has_similar_height(line.strip) and any(MIN_APART < distance < MAX_APART for distance in distances)


def mark_left_overs(tracks: list[Track]) -> None:
    """Marks the doubtful tracks with a letter right beside a large gathered line. The tracks are those of one frame."""
    lines: set[Gathered] = set()
    for track in tracks:
        line = track.gathered
        if is_read(line) and not (line.text.tiny or track.moving) and _is_tall(line.strip, track.frame):
            lines.add(line)
    for track in tracks:
        text = track.text
        # A long line that reads well, and was not gathered, is a neighbour and not a piece.
        is_own_line = len(text.confidences) >= LONG_LINE and text.confidence > SURE and not is_read(track.gathered)
        is_doubtful = text.doubtful and text.no_text < LIKELY and not (track.moving or is_own_line)
        near = lines & {track.gathered} or lines  # A piece of a line is compared only with that line.
        track.is_left_over = is_doubtful and any(_has_letter_beside(track, line) for line in near)


def _is_tall(strip: Strip, frame: Box) -> bool:
    return strip.height >= MIN_HEIGHT * min(frame.width, frame.height)


def _is_illegible(track: Track) -> bool:
    """Whether it is large and surely text, either as it was outlined or as it was gathered."""
    line = track.gathered
    text, strip = (line.text, line.strip) if line else (track.text, track.origin)
    is_large = _is_tall(strip, track.frame) and strip.length >= MIN_LENGTH * strip.height
    has_letters = bool(line) or (track.certain and len(text.confidences) >= LONG_LINE)
    is_text = has_letters and text.no_text < LIKELY
    is_misread = track.certain and bool(line) and text.unknown_script > UNKNOWN_SCRIPT
    return is_large and is_text and (not track.text.legible or is_misread)


def _has_unread_row(track: Track) -> bool:
    """Whether it is a large outline around two rows, of which one or both were not read."""
    if is_read(line := track.gathered) and Box.around(line.all_boxes).height > line.strip.height:
        return False  # More than one level row was gathered from it.
    text, strip = track.text, track.origin
    is_large = _is_tall(strip, track.frame) and strip.length >= MIN_ROWS_LENGTH * strip.height
    is_text = track.certain and (len(text.confidences) >= LONG_LINE or text.several_lines > SURE)
    return is_large and is_text and text.may_be_two_rows


def _seconds_needed(track: Track) -> float | None:
    if track.unknown_script and not is_read(track.gathered):
        return MOVING_SECONDS if track.moving else UNKNOWN_SECONDS
    if track.is_left_over or _has_unread_row(track) or (_is_illegible(track) and not is_read(track.gathered)):
        return ILLEGIBLE_SECONDS
    return None


class UnreadText:
    """Is told of every track of a stream, and then gives the lines that go to a person."""

    def __init__(self, stream: int) -> None:
        self._stream, self._duration = stream, 0.0
        self._candidates: list[_Candidate] = []
        self._read: list[Unread] = []

    def add(self, track: Track) -> None:
        self._duration = max(self._duration, round(track.end, 3))
        start, end, time = (round(time, 3) for time in (track.start, track.end, track.time))
        line = Unread(start, end, time, track.origin.box.intersection(track.frame), self._stream)
        if (seconds := _seconds_needed(track)) is not None:
            self._candidates.append(_Candidate(line, seconds, track.is_left_over))
        elif track.reportable:
            self._read.append(line)

    def _was_read(self, line: Unread) -> bool:
        least = min(MIN_TOGETHER, (line.end - line.start) / 2)
        during = [other.box for other in self._read if min(other.end, line.end) - max(other.start, line.start) > least]
        return covered_share(line.box, during) > MAX_COVERED

    def lines(self) -> Iterator[Unread]:
        runs: list[list[_Candidate]] = []  # Tracks that follow each other at one place.
        active: list[list[_Candidate]] = []
        for candidate in sorted(c for c in self._candidates if c.is_left_over or not self._was_read(c.line)):
            line = candidate.line
            active = [run for run in active if run[-1].line.end + MAX_PAUSE >= line.start]
            if run := next((run for run in active if run[-1].line.box.intersection(line.box).area), None):
                run.append(candidate)
            else:
                runs.append([candidate])
                active.append(runs[-1])
        for run in runs:
            seconds = sum(candidate.line.end - candidate.line.start for candidate in run)
            # A still picture, or a very short video, has no time for more.
            if seconds >= min(self._duration, *(candidate.seconds_needed for candidate in run)):
                yield from (candidate.line for candidate in run)

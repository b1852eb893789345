"""Decides which text that was found but not read goes to a person.

That is a line in an unknown script, or a large one that is illegible. It must last, and it must not be an outline
around lines that were read one by one.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from captions.caption import Unread
from captions.geometry import Box
from captions.recognition.ctc import LIKELY
from captions.recognition.recogniser import LONG_LINE
from captions.tracking.track import UNKNOWN_SCRIPT, Gathered, Track

MIN_HEIGHT = 0.05  # Of the frame's shorter side, for an illegible line. Smaller ones are mostly signs and packaging.
MIN_LENGTH = 2.5  # Its heights. A shorter one is mostly a logo.
ILLEGIBLE_SECONDS = 1.0  # For which it must be on screen.
UNKNOWN_SECONDS = 0.18  # The same for an unknown script: the briefest text that is read, less rounding.
MOVING_SECONDS = 0.8  # The same if it moves, as motion blur makes a known script look unknown.
MAX_PAUSE = 0.5  # Seconds between two tracks at one place that count as the same line.
MIN_TOGETHER = 0.25  # Seconds for which two tracks overlap if they show one text, and do not only follow each other.
MAX_COVERED = 0.3  # Share of an outline that may lie under lines that were read.


class _Candidate(NamedTuple):
    line: Unread
    seconds_needed: float


def covered_share(box: Box, others: list[Box]) -> float:
    return sum(box.intersection(other).area for other in others) / max(1, box.area)


def is_read(line: Gathered | None) -> TypeGuard[Gathered]:
    return line is not None and line.text.legible and line.text.unknown_script < LIKELY


def _is_illegible(track: Track) -> bool:
    """Whether it is large and surely text, either as it was outlined or as it was gathered."""
    line = track.gathered
    text, strip = (line.text, line.strip) if line else (track.text, track.origin)
    side = min(track.frame.width, track.frame.height)
    is_large = strip.height >= MIN_HEIGHT * side and strip.length >= MIN_LENGTH * strip.height
    has_letters = bool(line) or (track.certain and len(text.confidences) >= LONG_LINE)
    is_text = has_letters and text.no_text < LIKELY
    is_misread = track.certain and bool(line) and text.unknown_script > UNKNOWN_SCRIPT
    return is_large and is_text and (not track.text.legible or is_misread)


def _seconds_needed(track: Track) -> float | None:
    if is_read(track.gathered):
        return None
    if track.unknown_script:
        return MOVING_SECONDS if track.moving else UNKNOWN_SECONDS
    return ILLEGIBLE_SECONDS if _is_illegible(track) else None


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
            self._candidates.append(_Candidate(line, seconds))
        elif track.reportable:
            self._read.append(line)

    def _was_read(self, line: Unread) -> bool:
        least = min(MIN_TOGETHER, (line.end - line.start) / 2)
        during = [other.box for other in self._read if min(other.end, line.end) - max(other.start, line.start) > least]
        return covered_share(line.box, during) > MAX_COVERED

    def lines(self) -> Iterator[Unread]:
        runs: list[list[_Candidate]] = []  # Tracks that follow each other at one place.
        active: list[list[_Candidate]] = []
        for candidate in sorted(c for c in self._candidates if not self._was_read(c.line)):
            line = candidate.line
            active = [run for run in active if run[-1].line.end + MAX_PAUSE >= line.start]
            if run := next((run for run in active if run[-1].line.box.intersection(line.box).area), None):
                run.append(candidate)
            else:
                runs.append([candidate])
                active.append(runs[-1])
        for run in runs:
            seconds = sum(line.end - line.start for line, _ in run)
            # A still picture, or a very short video, has no time for more.
            if seconds >= min(self._duration, *(needed for _, needed in run)):
                yield from (line for line, _ in run)

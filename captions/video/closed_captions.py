"""Decodes CEA-608 closed captions, which travel inside the frames of a video and which players can show.

Each frame carries pairs of bytes: two characters, or a command. A caption is either built off screen and then shown
(pop-on), or written straight on the screen (roll-up and paint-on). FFmpeg's decoder mixes the channels of a field, and
gives no times outside a subtitle stream.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

COLUMNS = 32
BASIC = dict(zip(b"*\\^_`{|}~\x7f", "áéíóúç÷Ññ█", strict=True))  # Where the character set differs from ASCII.
SPECIAL = "®°½¿™¢£♪à èâêîôû"
EXTENDED = {0x12: "ÁÉÓÚÜü‘¡*'—©℠•“”ÀÂÇÈÊËëÎÏïÔÙùÛ«»", 0x13: "ÃãÍÌìÒòÕõ{}\\^_|~ÄäÖöß¥¤│ÅåØø┌┐└┘"}
ROWS = (11, 11, 1, 2, 3, 4, 12, 13, 14, 15, 5, 6, 7, 8, 9, 10)  # By the bits of a command that places the cursor.
# The second byte of each command.
POP_ON, BACKSPACE, ERASE_SHOWN, NEW_LINE, ERASE_BUILT, SWAP = 0x20, 0x21, 0x2C, 0x2D, 0x2E, 0x2F
ON_SCREEN_MODES = (0x25, 0x26, 0x27, 0x29, 0x2A, 0x2B)  # Roll-up of 2 to 4 rows, paint-on, and text.
MIN_708_LETTERS = 8  # Fewer may be the parameters of commands.


class Cue(NamedTuple):
    """Lines that are shown from `start` to `end`, from top to bottom."""

    start: float
    end: float
    lines: list[str]


@dataclass
class _Row:
    start: float
    text: str = ""


@dataclass
class _Channel:
    """`shown` is the screen, and `built` the caption that waits off screen."""

    cues: list[Cue]
    shown: dict[int, _Row] = field(default_factory=dict)
    built: dict[int, _Row] = field(default_factory=dict)
    pop_on: bool = False
    row: int = 15
    column: int = 0

    @property
    def memory(self) -> dict[int, _Row]:
        return self.built if self.pop_on else self.shown

    def write(self, character: str, time: float) -> None:
        row = self.memory.setdefault(self.row, _Row(time))
        if not self.pop_on and row.text[self.column : self.column + 1].strip() not in ("", character):
            self.report([row], time)  # It is being overwritten.
            row.start, row.text = time, row.text[: self.column]
        row.text = row.text[: self.column].ljust(self.column) + character + row.text[self.column + 1 :]
        self.column += 1

    def backspace(self) -> None:
        self.column = max(0, self.column - 1)
        if row := self.memory.get(self.row):
            row.text = row.text[: self.column] + " " + row.text[self.column + 1 :]

    def report(self, rows: list[_Row], time: float) -> None:
        if lines := [" ".join(row.text.split()) for row in rows if row.text.strip()]:
            self.cues.append(Cue(min(row.start for row in rows), time, lines))

    def erase(self, time: float) -> None:
        self.report([self.shown[number] for number in sorted(self.shown)], time)
        self.shown = {}

    def command(self, first: int, second: int, time: float) -> None:
        if second >= 0x40:
            self.row = ROWS[(first & 7) * 2 + bool(second & 0x20)]
            self.column = (second & 0x0E) * 2 if second & 0x10 else 0
        elif first == 0x11:  # A change of style takes the place of a space.
            self.write(SPECIAL[second - 0x30] if second >= 0x30 else " ", time)
        elif first in EXTENDED:  # It replaces a plain letter, which was sent for old decoders.
            self.backspace()
            self.write(EXTENDED[first][second - 0x20], time)
        elif first == 0x17 and 0x21 <= second <= 0x23:
            self.column = min(COLUMNS, self.column + second - 0x20)
        elif first in (0x14, 0x15):
            self._control(second, time)

    def _control(self, code: int, time: float) -> None:
        if code == POP_ON or code in ON_SCREEN_MODES:
            self.pop_on = code == POP_ON
        elif code == BACKSPACE:
            self.backspace()
        elif code == ERASE_SHOWN:
            self.erase(time)
        elif code == NEW_LINE and not self.pop_on:
            self.erase(time)
            self.column = 0
        elif code == ERASE_BUILT:
            self.built = {}
        elif code == SWAP:
            before = self.shown
            self.erase(time)
            self.shown = {number: _Row(time, row.text) for number, row in self.built.items()}
            self.built, self.pop_on, self.column = before, True, 0


class ClosedCaptions:
    """The four channels of one stream: two in each of two fields."""

    def __init__(self) -> None:
        self._cues: list[Cue] = []
        self._channels = [[_Channel(self._cues), _Channel(self._cues)] for _ in range(2)]
        self._current: list[_Channel | None] = [channels[0] for channels in self._channels]
        self._last_command: list[tuple[int, int] | None] = [None, None]
        self._708_letters = 0

    @property
    def only_708(self) -> bool:
        """Whether the captions are in CEA-708 alone, which is not decoded. It usually repeats CEA-608."""
        return not self._cues and self._708_letters >= MIN_708_LETTERS

    def add(self, data: bytes, time: float) -> None:
        """Takes in one frame's data, which is a series of a flag byte and a pair."""
        for flags, first, second in zip(data[::3], data[1::3], data[2::3], strict=False):
            valid, kind = flags & 4, flags & 3
            if valid and kind < 2:
                self._pair(kind, first & 0x7F, second & 0x7F, time)  # The eighth bit is parity.
            elif valid and kind == 2:
                self._708_letters += 2 * bytes((first, second)).isalpha()

    def _pair(self, field: int, first: int, second: int, time: float) -> None:
        if not first and not second:
            return
        repeated = self._last_command[field] == (first, second)  # Commands are sent twice, for safety.
        self._last_command[field] = None
        if 0x10 <= first < 0x20:
            if second >= 0x20 and not repeated:
                self._last_command[field] = first, second
                self._current[field] = addressed = self._channels[field][bool(first & 8)]
                addressed.command(first & 0x17, second, time)
        elif 0 < first < 0x10:  # Data about the programme follows, up to the next command.
            self._current[field] = None if field else self._current[field]
        elif channel := self._current[field]:
            for code in (first, second):
                if code >= 0x20:
                    channel.write(BASIC.get(code, chr(code)), time)

    def finish(self, time: float) -> list[Cue]:
        """Every caption. Those still on screen end at this time."""
        for channels in self._channels:
            for channel in channels:
                channel.erase(time)
        return self._cues

"""What goes into the matcher and what comes out."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from captions.geometry import Box


class Reason(StrEnum):
    """How the text differs from the term that it matched."""

    CASE = auto()  # CASINO
    WIDTH = auto()  # ｃａｓｉｎｏ, and other styled forms of a character
    ACCENT = auto()  # cásino
    TRADITIONAL = auto()  # 賭場 for 赌场, or the other way round
    LOOK_ALIKE = auto()  # A Cyrillic с for c, or rn for m
    SUBSTITUTE = auto()  # A digit or symbol for a letter: c4s!no, c*sino
    INSERTED = auto()  # Spaces, symbols, emoji, digits or repeated letters put in
    LOST_SPACE = auto()  # onlinecasino
    PLURAL = auto()  # casinos
    HOMOPHONE = auto()  # The same pinyin: 六盒彩 for 六合彩
    JAMO = auto()  # ㅋㅏㄷㅡ for 카드
    INITIAL = auto()  # A Korean syllable cut to its first consonant: ㅋ드
    PARTS = auto()  # A Chinese character written as its parts: 贝者 for 赌
    NUMERAL = auto()  # 十八禁 for 18禁, or the other way round
    KEYBOARD = auto()  # Korean typed on the English layout: whssk for 존나
    NEAR_SOUND = auto()  # 씪발 for 씨발, or 카zi노 for 카지노
    INSIDE_WORD = auto()  # A short Korean or Chinese term that may be part of an ordinary word
    COMBINED = auto()  # One part of a term a+b, whose other parts are there too
    BROKEN = auto()  # Runs over two lines or two captions
    MISREAD = auto()  # The right character was among the recogniser's runners-up


class Term(NamedTuple):
    """An entry of a keyword list. An exact one forgives letter case and width, and nothing else."""

    text: str
    exact: bool = False


class Hit(NamedTuple):
    """A term at `text[start:end]`. A likely hit may well be innocent, and ranks below the others."""

    term: str
    start: int
    end: int
    reasons: tuple[Reason, ...] = ()
    likely: bool = False
    value: str = ""  # A contact in its plain form, such as 13800138000, which all its spellings share.


class Line(Protocol):
    """One line of text in a video, on screen from `start` to `end` seconds."""

    @property
    def text(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def box(self) -> Box: ...
    @property
    def stream(self) -> int: ...
    @property
    def runners_up(self) -> Mapping[int, str]: ...
    @property
    def code(self) -> bool:
        """Whether the text is the payload of a QR code."""


class Span(NamedTuple):
    """The stretch `lines[line].text[start:end]`."""

    line: int
    start: int
    end: int


class Find(NamedTuple):
    """A term in a video. It has several spans if it is broken over lines or has several parts."""

    term: str
    spans: tuple[Span, ...]
    reasons: tuple[Reason, ...] = ()
    likely: bool = False
    exact: bool = False  # The term was given as exact.
    value: str = ""  # As in a hit. For a+b, that of the first part that has one.

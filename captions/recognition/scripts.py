"""The alphabet of the Hangul head, and the classes of line that it tells apart."""

import string
from enum import IntEnum

SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣") + 1)))
# The 2,350 syllables of KS X 1001, which take two bytes there, make up nearly all real text.
COMMON_SYLLABLES = "".join(syllable for syllable in SYLLABLES if len(syllable.encode("euc-kr")) == 2)
JAMO_COUNTS = (19, 21, 28)  # Initials, medials and finals, in the order in which Unicode composes syllables.
JAMO = "".join(map(chr, range(ord("ㄱ"), ord("ㅣ") + 1)))
# Stands for any character that only the default recogniser knows, such as a Chinese one inside a Korean line.
OTHER = "\N{OBJECT REPLACEMENT CHARACTER}"
# Place 0 is CTC's blank.
SINGLES = "\0" + OTHER + " " + string.digits + string.ascii_letters + string.punctuation + JAMO
ALPHABET = SINGLES + SYLLABLES


def is_syllable(character: str) -> bool:
    return "가" <= character <= "힣"


def is_latin(character: str) -> bool:
    """Whether it is an ASCII letter or digit."""
    return character.isascii() and character.isalnum()


def is_hangul(character: str) -> bool:
    return is_syllable(character) or "ㄱ" <= character <= "ㅣ"


class LineClass(IntEnum):
    PLAIN = 0  # Chinese, Japanese or Latin: the default recogniser reads it.
    KOREAN = 1
    UNKNOWN_SCRIPT = 2  # A script that neither reads.
    MIRRORED = 3
    UPSIDE_DOWN = 4
    REFLECTED = 5  # As in water: mirrored and upside down.
    NO_TEXT = 6


class CropClass(IntEnum):
    """What the classifier tells from the backbone's features, before anything is spelled."""

    PLAIN = 0  # Upright Chinese, Japanese or Latin.
    OTHER_WRITING = 1  # Korean, an unknown script or a flipped line, which the Hangul head tells apart.
    MISSING_LETTERS = 2  # Latin with letters that no recogniser knows, such as most Vietnamese vowels.
    NO_TEXT = 3  # Also emoji, icons, and writing too blurred for anyone to read.
    SEVERAL_LINES = 4


# The argument to `cv2.flip` that makes such a line, and that sets it right again.
FLIPS = {LineClass.MIRRORED: 1, LineClass.UPSIDE_DOWN: -1, LineClass.REFLECTED: 0}

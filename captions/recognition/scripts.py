"""The alphabet of the Hangul head, and the classes of line that it tells apart."""

import string
from enum import IntEnum

SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣") + 1)))
JAMO_COUNTS = (19, 21, 28)  # Initials, medials and finals, in the order in which Unicode composes syllables.
JAMO = "".join(map(chr, range(ord("ㄱ"), ord("ㅣ") + 1)))
# Stands for any character that only the default recogniser knows, such as a Chinese one inside a Korean line.
OTHER = "\N{OBJECT REPLACEMENT CHARACTER}"
# Place 0 is CTC's blank.
SINGLES = "\0" + OTHER + " " + string.digits + string.ascii_letters + string.punctuation + JAMO
ALPHABET = SINGLES + SYLLABLES


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣" or "ㄱ" <= character <= "ㅣ"


class LineClass(IntEnum):
    PLAIN = 0  # Chinese, Japanese or Latin: the default recogniser reads it.
    KOREAN = 1
    UNKNOWN_SCRIPT = 2  # A script that neither reads.
    MIRRORED = 3
    UPSIDE_DOWN = 4
    REFLECTED = 5  # As in water: mirrored and upside down.
    NO_TEXT = 6


# The argument to `cv2.flip` that makes such a line, and that sets it right again.
FLIPS = {LineClass.MIRRORED: 1, LineClass.UPSIDE_DOWN: -1, LineClass.REFLECTED: 0}

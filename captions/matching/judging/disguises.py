"""Tells a disguise from a coincidence: how much may be changed or put in before the text no longer says the term."""

import re
from collections import Counter

from captions.matching.candidates.alignment import LONG_TERM, TINY_TERM, Alignment, Cut
from captions.matching.candidates.forms import SHORT_CJK_TERM
from captions.matching.judging.certainty import Certainty
from captions.matching.judging.replacements import judge_replacements
from captions.matching.spelling import korean
from captions.matching.spelling.folding import MASKS, VISIBLE, Kind, fold
from captions.matching.values import Reason

# In letters. Up to this size, ordinary words and the punctuation around them spell terms by chance.
FEW_LETTERS = 4
# In digits. From here on a number is a telephone or account number, which people write in groups.
MIN_GROUPED_NUMBER = 7
# In characters. A longer gap with digits in it is a figure of its own.
MAX_DIGIT_FILLER = 4

# A space before the mark, or a row of dots, ends nothing.
_STOP = re.compile(r"(?<![ .])[.!?,;:][\"'”’)]* |。")
_CHINESE_STOP = re.compile(r"[!?,;:]")
_AMOUNT = re.compile(r"\W?\d[\d.,]+ ?[a-z]?|[\W\d]*\d[\W\d]*")


def judge_disguise(found: Alignment) -> Certainty:
    if not all(_is_filler(found, cut) for cut in found.cuts):
        return Certainty.NO
    if Reason.PLURAL in found.reasons and found.cuts and len(found.pieces()[-1]) < 3 and not found.spelled_out:
        return Certainty.NO  # The s of "casino's" or "casino $5" is no plural.
    if Reason.INSERTED in found.reasons and _is_longer_run(found):
        return Certainty.NO
    # Two letters with something between them are as often initials or a list.
    initials = found.cuts and found.size < TINY_TERM and found.layout.letters[0].kind in (Kind.LETTER, Kind.DIGIT)
    certainty = Certainty.LIKELY if initials else Certainty.YES
    if Reason.SUBSTITUTE in found.reasons:
        certainty = min(certainty, _judge_substitutes(found))
    if Reason.INITIAL in found.reasons:
        certainty = min(certainty, _judge_initials(found))
    if found.replaced():
        certainty = min(certainty, judge_replacements(found))
    if found.respellings:
        certainty = min(certainty, _judge_respellings(found))
    return certainty


def _is_longer_run(found: Alignment) -> bool:
    """Whether the term is one letter repeated, and the text only has more of it: www is not ww."""
    written = found.text[found.start : found.end].translate(VISIBLE)
    return len(written) > found.size and len(set(written)) == 1


def _is_filler(found: Alignment, cut: Cut) -> bool:
    text = found.text
    before, after = fold(text[cut.start - 1]), fold(text[cut.end])
    gap = text[cut.start : cut.end].translate(VISIBLE)
    if found.layout.domain:
        # Anything that a name may hold makes it another name, and a capital after a full stop starts a sentence.
        starts_sentence = _STOP.search(gap) and text[cut.end : cut.end + 2].istitle()
        return not (starts_sentence or re.search(r"[\w./-]", cut.filler))
    chinese = Kind.HAN in (before.kind, after.kind)
    if not found.spelled_out and (_STOP.search(gap) or (chinese and _CHINESE_STOP.search(gap))):
        return False
    numeric = [
        glyph.kind is Kind.DIGIT and not _stands_for_letter(found, index)
        for glyph, index in ((before, cut.start - 1), (after, cut.end))
    ]
    if any(map(str.isdigit, cut.filler)):
        is_too_short = found.size < TINY_TERM and before.kind is not Kind.HANGUL
        if is_too_short or any(numeric) or len(cut.filler) > MAX_DIGIT_FILLER:
            return False
        # Digits that stand as a word of their own are a number.
        return found.spelled_out or not re.search(r" \d+ ", gap)
    if all(numeric):
        return found.size >= MIN_GROUPED_NUMBER
    if before.kind is after.kind is Kind.LETTER and found.size <= FEW_LETTERS and not found.spelled_out:
        # A mark that touches only one of two words is their punctuation: "same as -s", "%x/%x".
        one_sided = cut.filler.startswith(" ") != cut.filler.endswith(" ")
        return not one_sided and (found.size >= TINY_TERM or len(set(cut.filler)) == 1)
    return True


def _stands_for_letter(found: Alignment, index: int) -> bool:
    return any(pair.place == index for pair in found.changed(Reason.SUBSTITUTE))


def _judge_substitutes(found: Alignment) -> Certainty:
    pairs = found.changed(Reason.SUBSTITUTE)
    written = found.text[found.start : found.end].translate(VISIBLE)
    if found.size < TINY_TERM or _AMOUNT.fullmatch(written):
        return Certainty.NO
    if found.size <= FEW_LETTERS and any(character.isdigit() for cut in found.cuts for character in cut.filler):
        return Certainty.NO  # Picking some digits as letters and others as filler makes words out of any figure.
    # "Top 5 hit" has a number in it, and "Ana!" is a name with a mark after it.
    has_piece_without_letters = any(not re.search("[a-z@$]", piece) for piece in found.pieces())
    if found.size < LONG_TERM and not found.spelled_out and has_piece_without_letters:
        return Certainty.NO
    if written[-1] in "!|+" and pairs[-1].place == found.end - 1 and found.size <= FEW_LETTERS:
        return Certainty.NO
    if masked := [pair.place for pair in pairs if fold(pair.written).plain in MASKS]:
        # The first and last letters must show, and half of them all, or any word of that length would do.
        hidden = masked[0] == found.start or masked[-1] == found.end - 1 or 2 * len(masked) > found.size
        if hidden or (found.size < LONG_TERM and found.cuts):
            return Certainty.NO
        return Certainty.YES if found.size >= LONG_TERM else Certainty.LIKELY
    # With another character it is another domain, unless the character was misread.
    return Certainty.LIKELY if found.layout.domain else Certainty.YES


def _judge_initials(found: Alignment) -> Certainty:
    if len(found.changed(Reason.INITIAL)) < found.size:
        return Certainty.YES
    if found.size == 1 or "".join(found.pieces()) in korean.ABBREVIATIONS:
        return Certainty.NO
    return Certainty.LIKELY


def _judge_respellings(found: Alignment) -> Certainty:
    counts = Counter(respelling.reason for respelling in found.respellings)
    # Any letters are some Korean on the keyboard, so only two whole syllables or more are evidence.
    if counts[Reason.KEYBOARD] and (found.size < SHORT_CJK_TERM or found.cuts or Reason.INITIAL in found.reasons):
        return Certainty.NO
    # A syllable in Latin letters needs one in Hangul beside it.
    if counts[Reason.NEAR_SOUND] and (counts[Reason.NEAR_SOUND] == found.size or found.cuts):
        return Certainty.NO
    if misread := counts[Reason.MISREAD]:
        # Half of a term must have been read right, and one Latin letter is no evidence.
        right = found.size - misread
        enough = 2 * right >= found.size and (right > 1 or found.layout.letters[0].kind in (Kind.HAN, Kind.HANGUL))
        return Certainty.LIKELY if enough else Certainty.NO
    return Certainty.YES if found.size > 1 else Certainty.LIKELY

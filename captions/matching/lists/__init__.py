"""Reads keyword lists as people save them: text, CSV, JSON and Excel workbooks."""

import re
from pathlib import PurePath

import chardet

from captions.matching.lists import structured, text, workbook
from captions.matching.lists.terms import MAX_BYTES, TERMINAL_CODE, Answers, ListError, ParsedList, _, identity
from captions.matching.spelling.chinese import HAN
from captions.matching.spelling.vocabulary import is_everyday

__all__ = ["MAX_BYTES", "Answers", "ListError", "ParsedList", "identity", "parse_text", "read_list"]

# Windows-1252 is no candidate: it fits almost any bytes, so chardet would choose it for damaged and mixed lists.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "gb18030", "big5", "cp949", "cp932", "euc_jp"]
# chardet's confidence, from 0 to 1. A few Chinese or Korean terms among 100 English ones usually score more than
# this, and a file in an encoding that is no candidate scores less.
MIN_CONFIDENCE = 0.03
# A few bytes fit a wrong encoding by chance, so a shorter file needs more confidence, in inverse proportion.
SHORT_FILE_BYTES, SHORTEST_FILE_BYTES = 75, 5
# A few GBK, Big5 or CP949 characters can also be valid UTF-8, as a mix of rare letters: 毛片 is ëƬ, and 치킨 is ġŲ.
# A file is taken for UTF-8 only if it has something that such a mix hardly ever has.
_SIGN_OF_UTF8 = re.compile(
    r"""[\u0800-\uffff](?:(?![@-\u07ff])|[A-Za-z]{2})  # Three bytes, unless they may pair up with what follows
    | [\u1e00-\u206f\U0001d400-\U0001faff]  # Vietnamese, punctuation, styled letters and emoji
    | [A-Za-z0-9][\xa0-\xff] | [\xa0-\xff][A-Za-z0-9]  # café, £100
    | [a-z][Ā-ſơưșț\u0300-\u030c][a-z] | [Ā-ſ][a-z]{3} | [a-z]{3}[Ā-ſ\u0300-\u030c]  # Other Latin letters in a word
    | [А-я]{3} | [Α-ώ]{3} | [\u05d0-\u05ea]{3} | [\u0621-\u064a]{3}  # A Cyrillic, Greek, Hebrew or Arabic word
    """,
    re.VERBOSE,
)
# Lists copied from a chat or a web page come with the marks of a code block.
_FENCE = re.compile(r"\A```\w*(?=\r?\n)|\n```\s*\Z")
_JSON = re.compile(r'\s*(?:\[\s*(?:[\[{"]|\]\s*\Z)|\{\s*")')


def parse_text(content: str, answers: Answers | None = None) -> ParsedList:
    """Reads pasted text. An unusable term is an error here, because the person can correct it in place."""
    _check_size(len(content))
    parsed = _parse(content, answers or Answers(), "")
    if parsed.refusal:
        raise parsed.refusal
    return parsed


def _parse(content: str, answers: Answers, suffix: str) -> ParsedList:
    parsed = ParsedList()
    content = _FENCE.sub("", TERMINAL_CODE.sub("", content).lstrip("\ufeff"))
    if content.strip() and (suffix == ".json" or _JSON.match(content)):
        structured.read(content, parsed, answers)
    else:
        text.read(content, suffix in (".csv", ".tsv"), parsed, answers)
    return parsed


def read_list(data: bytes, name: str, answers: Answers | None = None) -> ParsedList:
    """Reads a file. Its content tells its format, except that only the name can mark a CSV file without a header."""
    _check_size(len(data))
    answers = answers or Answers()
    if data.startswith((workbook.ZIP, workbook.OLD_EXCEL)):
        parsed = ParsedList()
        workbook.read(data, parsed, answers)
    else:
        encoding = answers.encoding or _detect_encoding(data)
        parsed = _parse(_decode(data, encoding), answers, PurePath(name).suffix.lower())
        parsed.encoding = encoding
    if parsed.refusal and not parsed.terms:
        raise parsed.refusal
    return parsed


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ListError(_("The list is larger than %(limit)s MB."), limit=MAX_BYTES >> 20)


def _detect_encoding(data: bytes) -> str:
    # chardet takes a file with control characters for binary. Latin-1 keeps every byte as it is.
    data = TERMINAL_CODE.sub("", data.decode("latin-1")).encode("latin-1")
    guess = chardet.detect(
        data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None
    )
    floor = MIN_CONFIDENCE * max(1, SHORT_FILE_BYTES / max(len(data), SHORTEST_FILE_BYTES))
    is_doubtful_utf8 = guess["encoding"] == "utf-8" and not _is_ordinary_text(data.decode(errors="replace"))
    if data and (guess["encoding"] is None or guess["confidence"] < floor or is_doubtful_utf8):
        message = _(
            "The file's encoding cannot be told. The file may be too short, damaged, or not text. "
            "Name its encoding, or save it as UTF-8."
        )
        raise ListError(message, "encoding")
    return guess["encoding"] or "utf-8"


def _is_ordinary_text(text: str) -> bool:
    """An everyday Chinese character counts even before one Latin letter, as in 加V."""
    return bool(_SIGN_OF_UTF8.search(text)) or any(map(is_everyday, HAN.findall(text)))


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        message = _("Line %(line)s is damaged, or is not in %(encoding)s. Correct it, or name another encoding.")
        raise ListError(message, "encoding", line=line, encoding=encoding) from error
    except (LookupError, ValueError) as error:
        raise ListError(_("%(encoding)s is not a known text encoding."), "encoding", encoding=encoding) from error

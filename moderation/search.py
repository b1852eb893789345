"""Finds any piece of any caption, from one character up, through SQLite's full-text index.

Chinese has no spaces to cut words at, so the index holds each run of three characters instead, and the shorter runs
at a caption's end. A long query is then a phrase of such runs, and a short one is the prefix of one.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache

from django.db import connection
from opencc import OpenCC

from moderation.models import StoredCaption

RUN = 3


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


@cache
def _fold(character: str) -> str:
    """Drops case, width, traditional forms, spaces and punctuation. A change here needs a migration that reindexes."""
    plain = unicodedata.normalize("NFKC", character).casefold()
    return str(_simplifier().convert("".join(c for c in plain if unicodedata.category(c)[0] not in "ZPC")))


def fold(text: str) -> str:
    return "".join(map(_fold, unicodedata.normalize("NFC", text)))


def _runs(folded: str) -> list[str]:
    return [folded[start : start + RUN] for start in range(len(folded))]


def index(captions: Iterable[StoredCaption]) -> None:
    rows = [(caption.pk, " ".join(_runs(fold(caption.text)))) for caption in captions]
    with connection.cursor() as cursor:
        cursor.executemany("INSERT INTO moderation_search (rowid, runs) VALUES (%s, %s)", rows)


def forget(video_id: int) -> None:
    with connection.cursor() as cursor:
        captions = "SELECT id FROM moderation_storedcaption WHERE scan_id = %s"
        cursor.execute(f"DELETE FROM moderation_search WHERE rowid IN ({captions})", [video_id])


def find(query: str, limit: int, before: int | None = None) -> list[StoredCaption]:
    """The newest captions that hold the query, among those with an id below `before`."""
    if not (folded := fold(query)):
        return []
    # Folding has removed quotation marks, so nothing in the query can act as syntax.
    phrase = f'"{folded}"*' if len(folded) < RUN else f'"{" ".join(_runs(folded)[: 1 - RUN])}"'
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rowid FROM moderation_search WHERE runs MATCH %s AND rowid < %s ORDER BY rowid DESC LIMIT %s",
            [phrase, before or 2**62, limit],
        )
        ids = [pk for (pk,) in cursor.fetchall()]
    found = StoredCaption.objects.filter(pk__in=ids).select_related("scan__video")
    return list(found.defer("characters").order_by("-pk"))


def spans(text: str, query: str) -> list[tuple[int, int]]:
    """Where `find` saw the query in a caption's text."""
    origins = [index for index, character in enumerate(text) for _ in _fold(character)]
    haystack, needle = "".join(map(_fold, text)), fold(query)
    starts = [start for start in range(len(haystack)) if haystack.startswith(needle, start)]
    return [(origins[start], origins[start + len(needle) - 1] + 1) for start in starts]

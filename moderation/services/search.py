"""Finds any piece of any caption, from one character up, through an index that the database keeps.

Chinese has no spaces to cut words at, so the index holds each run of three characters instead.

In SQLite it is a full-text index, with the shorter runs at a caption's end. A long query is then a phrase of such
runs, and a short one is the prefix of one.

In PostgreSQL it is an inverted index of numbers: a hash of each run of one to three characters, joined to the block
of ids that the caption is in. So no locale or extension matters, and a search goes through the blocks from the newest
and stops when it has enough, however common its words are.
"""

import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from opencc import OpenCC

from moderation.models import StoredCaption, bulk

RUN = 3
# Ids. A common word costs the sorting of one block, and an absent one a look-up in each. A change needs a reindex.
BLOCK = 2**15
LAST_ID = 2**62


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


def _hashes(folded: str, lengths: Iterable[int]) -> set[int]:
    return {zlib.crc32(folded[i : i + n].encode()) for n in lengths for i in range(len(folded) - n + 1)}


def index(captions: Iterable[StoredCaption]) -> None:
    texts = [(caption.pk, fold(caption.text)) for caption in captions]
    if connection.vendor == "sqlite":
        bulk.insert("moderation_search", ["rowid", "runs"], [(pk, " ".join(_runs(folded))) for pk, folded in texts])
    else:
        lengths = range(1, RUN + 1)
        rows = ((pk, text, [pk // BLOCK << 32 | run for run in _hashes(text, lengths)]) for pk, text in texts)
        bulk.insert("moderation_search", ["rowid", "folded", "runs"], rows)


def rebuild() -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM moderation_search")
    captions = StoredCaption.objects.order_by("pk").only("text").iterator()
    while batch := list(islice(captions, 2000)):
        index(batch)


def forget(captions: QuerySet[StoredCaption]) -> None:
    ids, values = captions.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM moderation_search WHERE rowid IN ({ids})", values)


def _sqlite_query(folded: str) -> tuple[str, dict[str, Any]]:
    # Folding has removed quotation marks, so nothing in the query can act as syntax.
    phrase = f'"{folded}"*' if len(folded) < RUN else f'"{" ".join(_runs(folded)[: 1 - RUN])}"'
    statement = """
        SELECT rowid FROM moderation_search WHERE runs MATCH %(phrase)s AND rowid < %(before)s
        ORDER BY rowid DESC LIMIT %(limit)s"""
    return statement, {"phrase": phrase}


def _postgresql_query(folded: str) -> tuple[str, dict[str, Any]]:
    # "+ 0" keeps the planner from walking along the primary key, which for a rare word means the whole table.
    statement = """
        SELECT found.rowid
        FROM generate_series((SELECT max(rowid) FROM moderation_search WHERE rowid < %(before)s) / %(block)s, 0, -1)
            WITH ORDINALITY AS blocks (block, place),
        LATERAL (
            SELECT rowid FROM moderation_search
            WHERE runs @> ARRAY(SELECT block << 32 | run FROM unnest(%(runs)s::bigint[]) AS run)
                AND strpos(folded, %(folded)s) > 0 AND rowid + 0 < %(before)s
            ORDER BY rowid + 0 DESC LIMIT %(limit)s
        ) AS found
        ORDER BY place, found.rowid DESC LIMIT %(limit)s"""
    return statement, {"folded": folded, "runs": list(_hashes(folded, [min(RUN, len(folded))])), "block": BLOCK}


def find(query: str, limit: int, before: int | None = None) -> list[StoredCaption]:
    """The newest captions that hold the query, among those with an id below `before`."""
    if not (folded := fold(query)):
        return []
    with connection.cursor() as cursor:
        statement, wanted = _sqlite_query(folded) if connection.vendor == "sqlite" else _postgresql_query(folded)
        cursor.execute(statement, wanted | {"before": min(before or LAST_ID, LAST_ID), "limit": limit})
        ids = [pk for (pk,) in cursor.fetchall()]
    found = StoredCaption.objects.filter(pk__in=ids).select_related("scan__video")
    return list(found.order_by("-pk"))


def spans(text: str, query: str) -> list[tuple[int, int]]:
    """Where `find` saw the query in a caption's text."""
    origins = [index for index, character in enumerate(text) for _ in _fold(character)]
    haystack, needle = "".join(map(_fold, text)), fold(query)
    starts = [start for start in range(len(haystack)) if haystack.startswith(needle, start)]
    return [(origins[start], origins[start + len(needle) - 1] + 1) for start in starts]

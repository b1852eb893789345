"""CSV downloads that Excel opens properly."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.http import content_disposition_header

from captions.matching.lists.terms import FORMULA


def download(name: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    # The rows are made after the request's middleware has finished, so they need its zone and language handed on.
    zone, language = timezone.get_current_timezone(), translation.get_language()

    def lines() -> Iterator[str]:
        yield "\ufeff"  # Without this mark Excel reads UTF-8 as the local code page.
        with translation.override(language):
            for row in chain([header], rows):
                line = io.StringIO()
                csv.writer(line, quoting=csv.QUOTE_ALL).writerow(_cell(value, zone) for value in row)
                yield line.getvalue()

    disposition = content_disposition_header(True, f"{name}.csv")
    return StreamingHttpResponse(lines(), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


def _cell(value: object, zone: tzinfo) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    text = "" if value is None else str(value)
    return f"'{text}" if FORMULA.match(text) else text

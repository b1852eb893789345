"""A table's rows as JSON, which is the same for SQLite and PostgreSQL."""

import gzip
import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Model

from moderation.models import bulk

# The other apps hold nothing that is worth keeping, and may be gone from a later release.
APPS = ("moderation", "sessions")
ROWS_A_PIECE = 2000
# SQLite keeps a NUL, and in JSON also half a character. PostgreSQL takes neither.
_UNSTORABLE = re.compile(r"(\\\\)|\\u(?:0000|d[89a-f]..)")


def models_at(migrations: Collection[tuple[str, str]]) -> dict[str, type[Model]]:
    """The models by table as these migrations leave them, whatever this release's are."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return {m._meta.db_table: m for m in apps.get_models(include_auto_created=True) if m._meta.app_label in APPS}


def dump(model: type[Model]) -> Iterator[bytes]:
    fields = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*fields).iterator(ROWS_A_PIECE)
    while piece := list(islice(rows, ROWS_A_PIECE)):
        # `str` keeps a time's microseconds, which Django's own encoder cuts.
        text = json.dumps({"fields": fields, "rows": piece}, default=str, ensure_ascii=False, separators=(",", ":"))
        yield gzip.compress(text.encode(errors="backslashreplace"), compresslevel=1)


def load(model: type[Model], piece: bytes) -> None:
    text = gzip.decompress(piece).decode()
    if connection.vendor == "postgresql":
        text = _UNSTORABLE.sub(lambda found: found[1] or "\ufffd", text)
    content = json.loads(text)
    by_name: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in content["fields"]]
    database = connections["default"]  # The proxy would cost more than all the rest.
    rows = [
        [field.get_db_prep_save(field.to_python(value), database) for field, value in zip(fields, row, strict=True)]
        for row in content["rows"]
    ]
    # Not bulk_create, which would set a field with auto_now to the present.
    bulk.insert(model._meta.db_table, [field.column for field in fields], rows)


def last_id(model: type[Model]) -> int:
    """The highest id ever given, which is kept so that a deleted row's is not given again."""
    if not isinstance(model._meta.pk, AutoField):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [model._meta.db_table])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(table: str, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])

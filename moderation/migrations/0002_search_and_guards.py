"""What the models cannot declare: the search index, the append-only guards and the site's one row."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from moderation.migrations._guards import GUARDS

SEARCH_INDEX = {
    # The ascii tokenizer keeps every other character, and here also the ASCII symbols that search.fold leaves.
    "sqlite": [
        "CREATE VIRTUAL TABLE moderation_search USING fts5"
        """(runs, tokenize="ascii tokenchars '$+<=>^`|~'", prefix='1 2', columnsize=0)"""
    ],
    # With fastupdate, each of a search's many look-ups would go through the whole list of recent entries.
    "postgresql": [
        "CREATE TABLE moderation_search (rowid bigint PRIMARY KEY, folded text NOT NULL, runs bigint[] NOT NULL)",
        "CREATE INDEX moderation_search_runs ON moderation_search USING gin (runs) WITH (fastupdate = off)",
    ],
}


def make_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in SEARCH_INDEX[editor.connection.vendor]:
        editor.execute(statement)


def drop_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute("DROP TABLE moderation_search")


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]
    operations = [
        migrations.RunPython(make_index, drop_index),
        GUARDS,
        migrations.RunSQL("INSERT INTO moderation_site (thorough, revision) VALUES (FALSE, 0)", migrations.RunSQL.noop),
    ]

"""What the models cannot declare: the search index, the append-only guards and the site's one row.

SQLite drops a table's triggers when Django rebuilds it, so a migration that does so must make them again.
"""

from django.db import migrations


def forbid(operation: str, table: str) -> migrations.RunSQL:
    name, refusal = f"{table}_no_{operation}", f"SELECT RAISE(ABORT, '{table} is append-only')"
    return migrations.RunSQL(
        [f"CREATE TRIGGER {name} BEFORE {operation} ON {table} BEGIN {refusal}; END"],
        f"DROP TRIGGER {name}",
    )


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]
    operations = [
        # The ascii tokenizer keeps every other character, and here also the ASCII symbols that search.fold leaves.
        migrations.RunSQL(
            "CREATE VIRTUAL TABLE moderation_search USING fts5"
            """(runs, tokenize="ascii tokenchars '$+<=>^`|~'", prefix='1 2', columnsize=0)""",
            "DROP TABLE moderation_search",
        ),
        forbid("update", "moderation_auditentry"),
        forbid("delete", "moderation_auditentry"),
        forbid("update", "moderation_decision"),
        migrations.RunSQL("INSERT INTO moderation_site (thorough, revision) VALUES (FALSE, 0)", migrations.RunSQL.noop),
    ]

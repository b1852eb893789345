"""The triggers that keep the audit log and the decisions append-only.

SQLite drops a table's triggers when Django rebuilds it, so a migration that does so must end with GUARDS.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FORBIDDEN = [
    ("update", "moderation_auditentry"),
    ("delete", "moderation_auditentry"),
    ("update", "moderation_decision"),
]
REFUSAL = """
    CREATE OR REPLACE FUNCTION moderation_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
    END $$"""


def guard(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for operation, table in FORBIDDEN:
        trigger = f"{table}_no_{operation} BEFORE {operation} ON {table}"
        if editor.connection.vendor == "sqlite":
            refusal = f"SELECT RAISE(ABORT, '{table} is append-only')"
            editor.execute(f"CREATE TRIGGER IF NOT EXISTS {trigger} BEGIN {refusal}; END")
        else:
            editor.execute(REFUSAL)
            editor.execute(f"CREATE OR REPLACE TRIGGER {trigger} FOR EACH ROW EXECUTE FUNCTION moderation_refuse()")


GUARDS = migrations.RunPython(guard, migrations.RunPython.noop)

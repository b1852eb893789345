"""For tests with threads, which see only what is committed. Importing `db` puts it in the place of pytest-django's.

Django's own way empties the tables afterwards, which the audit log's guards forbid. So each test gets a copy.
"""

import sqlite3
from contextlib import closing
from secrets import token_hex

import pytest
from django.db import connections


@pytest.fixture
def db(django_db_setup, django_db_blocker, tmp_path):
    with django_db_blocker.unblock():
        original = connections["default"]
        if original.vendor == "sqlite":
            name = tmp_path / "copy.sqlite3"
            original.ensure_connection()
            with closing(sqlite3.connect(name)) as copy:
                original.connection.backup(copy)
        else:
            name = f"copy_{token_hex(8)}"
            with original.cursor() as cursor:
                cursor.execute(f"CREATE DATABASE {name} TEMPLATE {original.settings_dict['NAME']}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(connections.settings, "default", original.settings_dict | {"NAME": name})
            connections["default"] = connections.create_connection("default")
            yield
            connections["default"].close()
            connections["default"] = original

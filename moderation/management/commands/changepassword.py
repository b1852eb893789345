from typing import Any

from django.contrib.auth.management.commands import changepassword

from moderation import backends


class Command(changepassword.Command):
    """Django's own, on a database that may not exist yet or be out of date."""

    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str | None:
        backends.prepare()
        return super().handle(*args, **options)

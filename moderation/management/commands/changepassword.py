from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management import CommandError

from moderation.access import lockout
from moderation.models import Action, AuditEntry, User
from moderation.operations import startup


class Command(changepassword.Command):
    help = "Sets a person's password, and lifts their lockout."
    requires_migrations_checks = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> str | None:
        startup.prepare()
        if not (user := User.people.filter(username=options["username"]).first()):
            raise CommandError(f"The user {options['username']} does not exist.")
        outcome = super().handle(database="default", **options)
        AuditEntry.record(None, Action.SET_PASSWORD, user)
        lockout.lift(user)
        return outcome

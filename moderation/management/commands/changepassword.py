from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from moderation.access import lockout
from moderation.management.accounts import ask_for_password, find_person
from moderation.operations import startup
from moderation.services import people


class Command(BaseCommand):
    """Django's own command saves the whole row, and so undoes what an admin changed while it waited at its prompt."""

    help = "Sets a person's password, and lifts their lockout."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        startup.prepare()
        person = find_person(username)
        ask_for_password(person)
        people.save_password(None, person)
        lockout.lift(person)
        self.stdout.write(f"The password of {person} is changed.")

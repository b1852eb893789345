from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from moderation.access import lockout
from moderation.management.accounts import find_person
from moderation.operations import startup


class Command(BaseCommand):
    help = "Lets a person sign in again at once, after too many wrong passwords."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        startup.prepare()
        person = find_person(username)
        lockout.unlock(None, person)
        self.stdout.write(f"{person} is no longer locked out.")

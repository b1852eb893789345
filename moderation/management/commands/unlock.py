from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from moderation import backends
from moderation.guards import lockout
from moderation.models import User


class Command(BaseCommand):
    help = "Lets a person sign in again at once, after too many wrong passwords."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        backends.prepare()
        if not (user := User.people.filter(username=username).first()):
            raise CommandError(f"The user {username} does not exist.")
        lockout.unlock(None, user)
        self.stdout.write(f"{user} can sign in again.")

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from moderation.access import lockout
from moderation.models import User
from moderation.operations import startup


class Command(BaseCommand):
    help = "Lets a person sign in again at once, after too many wrong passwords."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        startup.prepare()
        if not (user := User.people.filter(username=username).first()):
            raise CommandError(f"The user {username} does not exist.")
        lockout.unlock(None, user)
        self.stdout.write(f"{user} can sign in again.")

from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from moderation.access import lockout
from moderation.management.accounts import ask_for_password
from moderation.models import Role, User
from moderation.operations import startup
from moderation.services import people


class Command(BaseCommand):
    help = "Makes a person an admin who can sign in. For a new name, it asks for a password and adds the user."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        startup.prepare()
        username = User.normalize_username(username)
        # The People page also treats names that differ only in case as one.
        namesakes = User.people.filter(username__iexact=username)
        if person := namesakes.filter(username=username).first() or namesakes.first():
            if person.uses_sso:
                raise CommandError(f"{person} gets their role from the sign-in provider. Name another user.")
            people.change(None, person, Role.ADMIN, is_active=True)
        else:
            person = self.add(username)
        lockout.unlock(None, person)
        self.stdout.write(f"{person} is an admin, and can sign in.")

    def add(self, username: str) -> User:
        person = User(username=username, role=Role.ADMIN)
        try:
            person.clean_fields(exclude=["password"])
            self.stdout.write(f"There is no user {person} yet. Choose a password to add one, or press Ctrl-C to stop.")
            ask_for_password(person)
            people.add(None, person)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        return person

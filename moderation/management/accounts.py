"""What the commands that change a person's account share."""

import getpass

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from moderation.models import User

PASSWORD_ATTEMPTS = 3


def find_person(username: str) -> User:
    if not (person := User.people.filter(username=username).first()):
        raise CommandError(f"The user {username} does not exist.")
    return person


def ask_for_password(person: User) -> None:
    """Gives the person the password that is typed, and does not save it."""
    if person.uses_sso:
        raise CommandError(f"{person} uses single sign-on, and cannot have a password.")
    problem = ""
    for _ in range(PASSWORD_ATTEMPTS):
        try:
            password = getpass.getpass(f"{problem}New password for {person}: ")
            if password != getpass.getpass("The same again: "):
                raise ValidationError("The two passwords differ.")
            validate_password(password, person)
        except ValidationError as error:
            problem = " ".join(error.messages) + "\n"
        except (EOFError, KeyboardInterrupt):
            break
        else:
            person.set_password(password)
            return
    raise CommandError(f"{problem}No password was set, and nothing was changed.")

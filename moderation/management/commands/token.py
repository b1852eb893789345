from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db.models import Q

from moderation.access import tokens
from moderation.models import Role, Token
from moderation.operations import startup
from moderation.web.forms.integrations import TokenForm


class Command(BaseCommand):
    help = "Prints a new API token as its last line. It is stored only as a hash, so it cannot be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        task = parser.add_mutually_exclusive_group(required=True)
        task.add_argument("name", nargs="?", help="who will use the token; tokens of one name share their uploads")
        task.add_argument("--list", action="store_true", help="list the tokens that are in force")
        task.add_argument("--revoke", metavar="PREFIX|NAME", help="revoke one token, or all of a name")
        roles = [name.lower() for name in Role.names]
        parser.add_argument("--role", choices=roles, default="admin", help="default: admin, which sees everything")

    def handle(self, *args: Any, name: str | None, role: str, revoke: str | None, **options: Any) -> None:
        startup.prepare()
        in_force = Token.objects.filter(revoked=None).select_related("user").order_by("pk")
        if options["list"]:
            for token in in_force:
                used = f"last used {token.used:%Y-%m-%d}" if token.used else "never used"
                self.stdout.write(f"{token}\t{token.user}\t{Role(token.user.role).name.lower()}\t{used}")
        elif revoke is not None:
            if not (chosen := in_force.filter(Q(prefix=revoke) | Q(user__username=revoke + tokens.SUFFIX))):
                raise CommandError("No token in force has this prefix or name. --list shows them.")
            for token in chosen:
                tokens.revoke(None, token)
                self.stdout.write(f"Revoked {token} of {token.user}.")
        else:
            form = TokenForm({"name": name, "role": Role[role.upper()], "token_prefix": tokens.new_prefix()})
            if not (secret := form.issue(None)):
                raise CommandError(f"This name cannot be used. {form.errors['name'][0]}")
            self.stdout.write(secret)

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from captions.matching.lists import MAX_BYTES, ListError, read_list
from moderation.models import Category, KeywordList, Severity
from moderation.operations import startup
from moderation.services import keywords


class Command(BaseCommand):
    help = "Adds an active keyword list from a text, CSV, JSON or xlsx file, or adds to the list of that name."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--name", help="the list's name (default: the file's)")
        parser.add_argument("--category", choices=Category.values, help="default: other")
        parser.add_argument("--severity", choices=[name.lower() for name in Severity.names], help="default: medium")
        parser.add_argument("--dry-run", action="store_true", help="print the terms, one a line, and save nothing")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with file.open("rb") as stream:
                parsed = read_list(stream.read(MAX_BYTES + 1), file.name)
        except (OSError, ListError) as error:
            raise CommandError(f"{file}: {getattr(error, 'strerror', error)}") from None
        if not parsed.terms:
            raise CommandError(f"{file}: The file holds no term.")
        if options["dry_run"]:
            self.stdout.write("\n".join(parsed.terms))
            return

        startup.prepare()
        name = options["name"] or file.stem
        with transaction.atomic():
            keyword_list = KeywordList.objects.filter(name=name).first() or KeywordList(name=name)
            keyword_list.active = True
            keyword_list.category = options["category"] or keyword_list.category
            if options["severity"]:
                keyword_list.severity = Severity[options["severity"].upper()]
            try:
                keyword_list.full_clean(exclude=["edited_by"])
            except ValidationError as error:
                raise CommandError(f"The list's name will not do. {' '.join(error.messages)}") from None
            keywords.save_list(None, keyword_list)
            added = keywords.add_terms(None, keyword_list, parsed.terms)
        repeats = parsed.repeats + len(parsed.terms) - added
        self.stdout.write(f'Added {added} terms to "{name}". Repeats: {repeats}. Skipped rows: {parsed.skipped}.')

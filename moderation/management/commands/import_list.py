import io
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from captions.cli import list_files
from captions.matching.lists import ParsedList
from captions.matching.starter import everyday_words
from moderation.models import Category, KeywordList, ListAction, Severity
from moderation.operations import startup
from moderation.services.terms import lists

NAMED_WORDS = 100


class Command(BaseCommand):
    help = "Adds an active keyword list from a text, CSV, JSON or xlsx file, or adds to the list of that name."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--name", help="the list's name (default: the file's)")
        parser.add_argument("--category", choices=Category.values, help="default: other")
        parser.add_argument("--severity", choices=[name.lower() for name in Severity.names], help="default: medium")
        parser.add_argument("--action", choices=ListAction.values, help="what a hit does (default: review)")
        parser.add_argument("--dry-run", action="store_true", help="print the terms, one a line, and save nothing")
        parser.add_argument("--without-everyday", action="store_true", help="leave out terms that are everyday words")
        list_files.add_options(parser)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # The locale's encoding may lack the terms' characters.
        try:
            parsed = list_files.read(file, options)
        except list_files.ListFileError as error:
            raise CommandError(error) from None
        for note in list_files.notes(file, parsed):
            self.stderr.write(note, style_func=str)
        if parsed.is_missing:
            raise CommandError(f"{file}: The file holds no term.")
        if everyday := everyday_words(parsed.terms):
            self.report_everyday(parsed, everyday, options["without_everyday"])
        if options["dry_run"]:
            self.stdout.write("".join(f"{term}\n" for term in parsed.terms), ending="")
            return

        startup.prepare()
        name = (options["name"] or file.stem).strip()
        changes: dict[str, object] = {"active": True}
        changes |= {name: options[name] for name in ("category", "action") if options[name]}
        if options["severity"]:
            changes["severity"] = Severity[options["severity"].upper()]
        with transaction.atomic():
            keyword_list = KeywordList.objects.filter(name=name).first() or KeywordList(name=name)
            try:
                lists.save(None, keyword_list, **changes)
            except ValidationError as error:
                raise CommandError(f"The list's name is not valid. {' '.join(error.messages)}") from None
            added = lists.add(None, keyword_list, parsed)
        repeats, skipped = parsed.repeats + len(parsed.terms) - added, len(parsed.skipped) - parsed.repeats
        self.stdout.write(f'Added {added} terms to "{name}". Repeats: {repeats}. Skipped rows: {skipped}.')

    def report_everyday(self, parsed: ParsedList, words: list[str], leave_out: bool) -> None:
        advice = "They are left out." if leave_out else "--without-everyday leaves them out."
        named = ", ".join(words[:NAMED_WORDS])
        self.stderr.write(
            f"Everyday words, which flag innocent videos ({len(words)}): {named}. {advice}", style_func=str
        )
        if leave_out:
            parsed.remove(words)

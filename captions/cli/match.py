"""The `match` command: for each line of standard input, one line of JSON with its hits."""

import argparse
import json
import sys
from pathlib import Path

from captions.cli import list_files
from captions.matching import Matcher, Term, starter
from captions.matching.lists import ParsedList


def _read(path: Path, arguments: argparse.Namespace, prefix: str = "") -> ParsedList:
    parsed = list_files.read(path, vars(arguments), prefix)
    for note in list_files.notes(path, parsed):
        print(note, file=sys.stderr)
    return parsed


def _matcher(arguments: argparse.Namespace) -> Matcher:
    if arguments.starter:
        terms = [term for one in starter.lists() for term in one.terms]
        allowed = [phrase for one in starter.lists() for phrase in one.allowed]
    else:
        parsed = _read(arguments.list, arguments)
        if not parsed.terms:
            raise list_files.ListFileError(f"{arguments.list}: The list holds no terms.")
        terms, allowed = [Term(text, text in parsed.exact) for text in parsed.terms], []
    if arguments.allow:
        allowed += _read(arguments.allow, arguments, "allow-").terms
    return Matcher(terms, allowed)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="captionwatch match", description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("list", nargs="?", type=Path, metavar="LIST", help="the terms, as text, CSV, JSON or xlsx")
    source.add_argument("--starter", action="store_true", help="use all starter lists and their allowed phrases")
    parser.add_argument("--allow", type=Path, metavar="FILE", help="phrases inside which no term counts")
    list_files.add_options(parser)
    list_files.add_options(parser, "allow-")
    arguments = parser.parse_args(argv)
    try:
        matcher = _matcher(arguments)
    except list_files.ListFileError as error:
        print(error, file=sys.stderr)
        return 1
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            hits = matcher.find(line.decode().rstrip("\r\n"))
        except UnicodeDecodeError:
            print(f"Line {number} of standard input is not UTF-8.", file=sys.stderr)
            return 1
        # Flushed, so that a program can ask about one line and wait for the answer.
        print(json.dumps({"hits": [hit._asdict() for hit in hits]}), flush=True)
    return 0

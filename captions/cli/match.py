"""The `match` command: for each line of standard input, one line of JSON with its hits."""

import argparse
import json
import sys
from pathlib import Path

from captions.matching import Matcher, Term
from captions.matching.lists import MAX_BYTES, ListError, read_list


def _terms(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            return read_list(file.read(MAX_BYTES + 1), path.name).terms
    except OSError as error:
        raise ListError(f"{path}: {error.strerror}.") from error
    except ListError as error:
        raise ListError(f"{path}: {error}") from error


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="captionwatch match", description=__doc__)
    parser.add_argument("list", type=Path, metavar="LIST", help="the terms, as text, CSV, JSON or xlsx")
    parser.add_argument("--allow", type=Path, metavar="FILE", help="phrases inside which no term counts")
    arguments = parser.parse_args(argv)
    try:
        if not (terms := _terms(arguments.list)):
            raise ListError(f"{arguments.list}: The list holds no terms.")
        matcher = Matcher(map(Term, terms), _terms(arguments.allow) if arguments.allow else ())
    except ListError as error:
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

"""Reads a list file for a command, with the options that answer the importer's questions."""

import shlex
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from captions.matching.lists import MAX_BYTES, Answers, ListError, ParsedList, read_list

_YES_OR_NO = ["yes", "no"]


class ListFileError(Exception):
    """The message names the file, the cause, and the option to give."""


def add_options(parser: ArgumentParser, prefix: str = "") -> None:
    group = parser.add_argument_group(f"how to read the {prefix.rstrip('-') or 'list'} file, if that is ambiguous")
    group.add_argument(f"--{prefix}encoding", metavar="NAME", help="such as utf-8, gbk, big5, cp949 or cp1252")
    group.add_argument(
        f"--{prefix}column", action="append", metavar="NAME", help="a column of terms, such as B, or all; repeatable"
    )
    group.add_argument(f"--{prefix}header", choices=_YES_OR_NO, help="whether the first row is a header")
    group.add_argument(f"--{prefix}title", choices=_YES_OR_NO, help="whether the rows above the header are a title")
    group.add_argument(f"--{prefix}split", choices=_YES_OR_NO, help="whether a cell can hold several terms")


def read(path: Path, options: Mapping[str, Any], prefix: str = "") -> ParsedList:
    def given(name: str) -> Any:
        return options[prefix.replace("-", "_") + name] or ""

    answers = Answers(given("encoding"), given("header"), given("title"), given("split"), given("column") or ())
    try:
        with path.open("rb") as file:
            return read_list(file.read(MAX_BYTES + 1), path.name, answers)
    except OSError as error:
        raise ListFileError(f"{path}: {error.strerror}.") from error
    except ListError as error:
        raise ListFileError(f"{path}: {error} {_advice(error.option, answers, prefix)}".strip()) from error


def _advice(option: str, answers: Answers, prefix: str) -> str:
    if option == "encoding":
        return f"Give --{prefix}encoding NAME, such as gbk, big5, cp949 or cp1252."
    if option == "columns":
        choices = answers.asked[option].choices
        lines = [f"  --{prefix}column {shlex.quote(name)}  ({label})" for name, label in choices.items()]
        advice = f"Give one or more of these, or --{prefix}column all."
        header = f"If the first values are headings, also give --{prefix}header yes."
        return "\n".join([advice, *lines, header])
    return f"Give --{prefix}{option} yes or --{prefix}{option} no." if option else ""


def notes(path: Path, parsed: ParsedList) -> Iterator[str]:
    """What a person should know about the reading: an encoding that was not Unicode, and all that was skipped."""
    if parsed.encoding and not parsed.encoding.lower().startswith(("utf", "ascii")):
        yield f"{path}: Read as {parsed.encoding}."
    for place, text, reason in parsed.skipped:
        yield f"{path}:{place}: Skipped “{text}”. {reason}" if text else f"{path}:{place}: Skipped. {reason}"

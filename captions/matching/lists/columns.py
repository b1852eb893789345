"""Chooses the columns that hold terms, and takes the terms from their cells."""

import re
from collections import defaultdict
from itertools import islice

from captions.matching.lists.headers import EXACT, ColumnRole, bare
from captions.matching.lists.table import Column, Table
from captions.matching.lists.terms import FORMULA, MAX_TERM_LENGTH, Answers, ListError, ParsedList, _, identity
from captions.matching.patterns.syntax import GROUP_OR_COUNT

# The most columns that a question offers. The answer "all" covers the others too.
MAX_CHOICES = 50

_SEPARATORS = "\t\n,;|，；、｜"
# A term in quotes, or anything up to a separator. The comma of 1,000 separates nothing.
_ITEM = re.compile(
    rf"""\s*+(?:"((?:[^"]|""){{,999}})"|“([^”]{{,999}})”|'(.{{,999}}?)') *(?=[{_SEPARATORS}]|\s*+$)"""
    rf"|((?:[^{_SEPARATORS}]|(?<=\d),(?=\d{{3}}(?![\dA-Za-z])))++)"
)
_SPACED_CHINESE = re.compile(r"(?:[\u3400-\u9fff]{2,}\s++){2,}+[\u3400-\u9fff]+")
_NUMBERING = re.compile(r"\s*(?:\d{1,6}(?:[.)] |[、）．](?=\D)|\.(?=[^\x00-\x7f]))|[-*•] )(?=\s*\S)")
# People often list all the terms of a category in one cell, but a phrase may hold these marks too.
_SEVERAL_IN_CELL = re.compile(r"\S *+[\n，；、]\s*+\S")
_EXACT_MARKS = dict.fromkeys(["yes", "y", "true", "1", "是", "예"], True)
_EXACT_MARKS |= dict.fromkeys(["no", "n", "false", "0", "否", "아니요", "아니오", ""], False)


def split_line(line: str) -> list[str]:
    if line.isalnum() or (len(line) <= MAX_TERM_LENGTH and GROUP_OR_COUNT.search(line)):
        return [line]
    if _SPACED_CHINESE.fullmatch(line.strip()):
        return line.split()
    return [match[match.lastindex or 0].replace('""', '"') for match in _ITEM.finditer(line)]


def without_numbering(text: str, place: str, parsed: ParsedList) -> str:
    if numbering := _NUMBERING.match(text):
        parsed.skip(place, numbering[0], _("It is a number or bullet before a term."))
        return text[numbering.end() :]
    return text


def unescaped(cell: str) -> str:
    """Without the apostrophe that an export puts before a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def take_terms(columns: list[Column], parsed: ParsedList, answers: Answers, from_json: bool = False) -> None:
    columns = [column for column in columns if column.role is ColumnRole.TERMS or column.table.cells(column.position)]
    chosen = _choose(columns, answers)
    rows_with_terms: defaultdict[Table, set[int]] = defaultdict(set)
    for column in columns:
        table, cells = column.table, column.table.cells(column.position)
        if column.name not in chosen:
            if not EXACT.fullmatch(bare(column.heading)):
                parsed.skip(column.name, _describe(column), _("This column is not read as terms."))
            continue
        rows_with_terms[table].update(cells)
        marks = _exact_marks(table)
        parsed.is_export |= marks is not None
        for number, text in cells.items():
            table.check_cell(number, column.position)
            place, cell = table.place(number), text if from_json else unescaped(text)
            for term in [cell] if from_json or marks is not None else _terms_in_cell(cell, place, parsed, answers):
                parsed.add(place, term, exact=bool(marks and marks.get(number)))
    for table, numbers in rows_with_terms.items():
        table.skip([number for number in table.rows if number not in numbers], _("The row has no term."), parsed)


def _choose(columns: list[Column], answers: Answers) -> set[str]:
    roles = {column.role for column in columns}
    likely = {column.name for column in columns if column.role is not ColumnRole.OTHER}
    is_clear = not roles or roles - {ColumnRole.OTHER} in ({ColumnRole.TERMS}, {ColumnRole.ALONE})
    if is_clear and not answers.columns:
        return likely
    choices = {column.name: _describe(column) for column in columns[:MAX_CHOICES]}
    answers.require(ListError(_("Which columns hold the terms?"), "columns"), choices)
    names = {column.name.casefold(): column.name for column in columns}
    for name in answers.columns:
        if name != "all" and name.casefold() not in names:
            raise ListError(_("The list has no column %(name)s."), "columns", name=name)
    chosen = {names[name.casefold()] for name in answers.columns if name != "all"}
    return chosen | likely if "all" in answers.columns else chosen


def _describe(column: Column) -> str:
    examples = ", ".join(text.strip()[:30] for text in islice(column.table.cells(column.position).values(), 3))
    return f"{column.heading[:30]}: {examples}" if column.heading else examples


def _exact_marks(table: Table) -> dict[int, bool] | None:
    """Whether each row's term is exact. None if the table has no such column."""
    index = next((index for index, heading in enumerate(table.headings) if EXACT.fullmatch(bare(heading))), None)
    if index is None:
        return None
    marks = {}
    for number, text in table.cells(index).items():
        if identity(text) not in _EXACT_MARKS:
            message = _("Row %(row)s has “%(text)s” for exact spelling. Write yes or no.")
            raise ListError(message, row=table.place(number), text=text[:30])
        marks[number] = _EXACT_MARKS[identity(text)]
    return marks


def _terms_in_cell(text: str, place: str, parsed: ParsedList, answers: Answers) -> list[str]:
    text = without_numbering(text, place, parsed)
    if _SEVERAL_IN_CELL.search(text):
        message = _("Row %(row)s has “%(text)s” in one cell. Should such cells be split into several terms?")
        answers.require(ListError(message, "split", row=place, text=" ".join(text[:60].split())))
    return split_line(text) if answers.split == "yes" else [text]

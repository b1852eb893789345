"""Finds a table's title, header and columns. Where the layout is ambiguous, it asks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from captions.matching.lists.headers import LANGUAGE, TERMS, TITLE, ColumnRole, bare, is_header, is_total, role_of
from captions.matching.lists.terms import Answers, ListError, ParsedList, _

# In rows that are not blank: how far down a header may stand.
MAX_HEADER_DEPTH = 10
# In rows: the longest title that is usual. More lines above a heading in plain text are terms.
MAX_TITLE_ROWS = 2
MAX_COLUMNS = 200

_COMMENTS = ("# ", "## ", "// ")


@dataclass(eq=False)
class Table:
    sheet: str
    rows: dict[int, list[str]]  # By row number, without the blank ones.
    headings: list[str] = field(default_factory=list)
    # Given the row number and column index of a term, raises if the spreadsheet shows the cell as other text.
    check_cell: Callable[[int, int], None] = lambda number, index: None

    def place(self, row_or_column: int | str) -> str:
        return f"{self.sheet}!{row_or_column}" if self.sheet else str(row_or_column)

    def cells(self, index: int) -> dict[int, str]:
        return {number: row[index] for number, row in self.rows.items() if index < len(row) and row[index].strip()}

    def text(self, number: int) -> str:
        return " | ".join(filter(str.strip, self.rows[number]))

    def skip(self, numbers: list[int], reason: str, parsed: ParsedList) -> None:
        for number in numbers:
            parsed.skip(self.place(number), self.text(number), reason)
            del self.rows[number]


@dataclass
class Column:
    table: Table
    position: int
    name: str
    heading: str
    role: ColumnRole


def column_letters(number: int) -> str:
    """A for 1, and AA for 27."""
    more, last = divmod(number - 1, 26)
    return (column_letters(more) if more else "") + chr(ord("A") + last)


def numbered(rows: list[list[str]]) -> dict[int, list[str]]:
    return {number: row for number, row in enumerate(rows, 1) if any(map(str.strip, row))}


def find_header(table: Table) -> int | None:
    top = list(islice(table.rows, MAX_HEADER_DEPTH))
    first_wide = next((number for number in top if _width(table.rows[number]) > 1), None)
    for number in top:
        if is_header(table.rows[number], is_first=number == first_wide and len(table.rows) > 1):
            return number
    return None


def columns_of(table: Table, parsed: ParsedList, answers: Answers) -> list[Column]:
    """Removes the title and header from the table, and returns its columns."""
    used = sorted({index for row in table.rows.values() for index, cell in enumerate(row) if cell.strip()})
    if len(used) == 1:
        heading = remove_headings(table, parsed, answers, is_text=False)
        name = table.place(column_letters(used[0] + 1))
        return [Column(table, used[0], name, heading, ColumnRole.TERMS if heading else ColumnRole.ALONE)]

    if header := _remove_title(table, parsed, answers):
        table.headings = table.rows[header]
        repeated = [number for number, row in table.rows.items() if row == table.headings]
        table.skip(repeated, _("It is a heading."), parsed)
        last = list(table.rows)[-1:]
        table.skip([number for number in last if is_total(table.rows[number])], _("It is a row of totals."), parsed)
    elif len(table.rows) == 1:  # The terms stand side by side.
        return [Column(table, index, table.place(column_letters(index + 1)), "", ColumnRole.ALONE) for index in used]
    if len(used) > MAX_COLUMNS:
        raise ListError(_("The table has more than %(limit)s columns. Put one term on each line."), limit=MAX_COLUMNS)
    return with_roles(table, {index: column_letters(index + 1) for index in used})


def _remove_title(table: Table, parsed: ParsedList, answers: Answers) -> int | None:
    """Returns the number of the header's row, if the table has a header."""
    if answers.header == "no" or not table.rows:
        return None
    if header := find_header(table):
        above = [number for number in islice(table.rows, MAX_HEADER_DEPTH) if number < header]
        # A title may have two cells, such as "Exported" and a date.
        is_wide = any(_width(table.rows[number]) >= max(3, _width(table.rows[header])) for number in above)
        if not (is_wide or len(above) > MAX_TITLE_ROWS) or _is_title(table, above, header, answers):
            table.skip(above, _("It is a title."), parsed)
        return header
    first = next(iter(table.rows))
    name = bare(table.text(first)) if _width(table.rows[first]) == 1 else ""
    if TERMS.fullmatch(name):
        return first
    if TITLE.fullmatch(name):
        table.skip([first], _("It is a title."), parsed)
    return next(iter(table.rows), None) if answers.header == "yes" else None


def _width(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def with_roles(table: Table, names: dict[int, str]) -> list[Column]:
    columns = []
    for index, name in names.items():
        heading = table.headings[index] if index < len(table.headings) else ""
        role = role_of(heading)
        if role is ColumnRole.UNKNOWN and _counts_rows(list(table.cells(index).values())):
            role = ColumnRole.OTHER
        if role is not ColumnRole.UNKNOWN or table.cells(index):
            columns.append(Column(table, index, table.place(name), heading, role))
    possible = [column for column in columns if column.role is not ColumnRole.OTHER]
    if len(possible) == 1 and possible[0].role is ColumnRole.UNKNOWN:
        possible[0].role = ColumnRole.ALONE
    return columns


def _counts_rows(cells: list[str]) -> bool:
    start = 0 if cells[:1] == ["0"] else 1
    return len(cells) > 1 and all(cell.strip() == str(number) for number, cell in enumerate(cells, start))


def remove_headings(table: Table, parsed: ParsedList, answers: Answers, is_text: bool) -> str:
    """Removes comments, the title and headings from a list of one column. Returns its first heading, if it has one.

    A word such as "keyword" may itself be a term. It is a heading only near the top, or after a blank row.
    """
    table.skip([n for n in table.rows if table.text(n).startswith(_COMMENTS)], _("It is a comment."), parsed)
    if answers.header == "no":
        return ""
    first_heading = ""
    above: list[int] = []  # The rows so far that were kept.
    for number in list(table.rows)[: -1 if is_text else None]:  # The last line of a text is no heading.
        near_top = not first_heading and len(above) <= (MAX_TITLE_ROWS if is_text else MAX_HEADER_DEPTH)
        starts_block = not above or above[-1] + 1 < number
        name = bare(table.text(number)) if starts_block or (near_top and not is_text) else ""
        is_first = not (above or first_heading)
        if is_first and TITLE.fullmatch(name):
            table.skip([number], _("It is a title."), parsed)
        elif TERMS.fullmatch(name) or (answers.header == "yes" and is_first):
            # A heading that names a language starts one of several sections, so terms stand above it.
            if above and near_top and not LANGUAGE.match(name) and _is_title(table, above, number, answers):
                table.skip(above, _("It is a title."), parsed)
            first_heading = first_heading or table.text(number)
            table.skip([number], _("It is a heading."), parsed)
        else:
            above.append(number)
    return first_heading


def _is_title(table: Table, above: list[int], header: int, answers: Answers) -> bool:
    message = _("Row %(row)s is a heading. Are the rows above it (“%(text)s”) a title, and not terms?")
    answers.require(ListError(message, "title", row=table.place(header), text=table.text(above[0])[:60]))
    return answers.title == "yes"

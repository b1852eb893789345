"""Reads the visible sheets of an Excel workbook."""

import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from captions.matching.lists.columns import take_terms
from captions.matching.lists.table import Table, column_letters, columns_of, numbered
from captions.matching.lists.terms import Answers, ListError, ParsedList, _

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# In bytes. A million rows of three columns unpack to about 200 MB.
MAX_UNPACKED = 300 * 1024 * 1024
# In cells. The reader holds the whole rectangle up to the farthest cell in memory, at 32 bytes each.
MAX_AREA = 12_000_000
# Excel keeps 15 digits of a number, and replaces the others with zeros.
MAX_DIGITS = 15

_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d[^>]*[^/]>')
_LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>]*(?<!/)>', re.DOTALL)


def read(data: bytes, parsed: ParsedList, answers: Answers) -> None:
    tables = []
    try:
        if data.startswith(ZIP):
            _check_size(zipfile.ZipFile(BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        for sheet in sheets:
            if sheet.visible != SheetVisibleEnum.Visible:
                parsed.skip(sheet.name, "", _("The sheet is hidden."))
                continue
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            values = cells.to_python(skip_empty_area=False, preserve_errors=True)
            rows = numbered([list(map(_text, row)) for row in values])
            name = sheet.name if len(sheets) > 1 else ""
            tables.append(Table(name, rows, check_cell=_cell_checker(data, sheet.name, values)))
    except PasswordError as error:
        raise ListError(_("The workbook is protected by a password. Save it without one.")) from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError) as error:
        raise ListError(_("The file is damaged, or is not an Excel workbook.")) from error
    take_terms([column for table in tables for column in columns_of(table, parsed, answers)], parsed, answers)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.{MAX_DIGITS}g}" if isinstance(value, float) else str(value)


def _cell_checker(data: bytes, sheet: str, values: Sequence[Sequence[object]]) -> Callable[[int, int], None]:
    """Refuses cells that Excel stores as something other than it shows: 100% is stored as 1, and 007 as 7."""

    @cache
    def formats() -> list[list[str | None]]:
        # Calamine does not read number formats. openpyxl is much slower, so it runs only if a term is a number.
        import openpyxl

        try:
            rows = openpyxl.load_workbook(BytesIO(data), read_only=True)[sheet].iter_rows(
                min_row=1, max_row=len(values), min_col=1, max_col=len(values[0])
            )
            return [[cell.number_format for cell in row] for row in rows]
        except Exception:  # It has no error type of its own for an xls file or a damaged one.
            return []

    def check(number: int, index: int) -> None:
        value = values[number - 1][index]
        if isinstance(value, str | bool):
            return
        if isinstance(value, int | float) and _text(float(value)).lstrip("-").replace(".", "").isdecimal():
            plain = ("General", "@", "0") if value == int(value) else ("General", "@")
            if number <= len(formats()) and formats()[number - 1][index] in plain:
                return
        message = _(
            "Cell %(cell)s of the sheet “%(sheet)s” is a formatted number, a date or an error, and not the text that "
            "Excel shows. Format the cell as Text and type it again, or save the sheet as CSV."
        )
        raise ListError(message, cell=f"{column_letters(index + 1)}{number}", sheet=sheet)

    return check


def _check_size(archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise ListError(_("The file is an archive or a document, not an xlsx workbook. Save it as xlsx, CSV or text."))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise ListError(_("The workbook unpacks to more than %(limit)s MB."), limit=MAX_UNPACKED >> 20)
    area = 0
    for member in archive.infolist():
        # Reading each member also proves the size that it declares.
        with archive.open(member) as file:
            xml = file.read(member.file_size + 1)
        if last := _LAST_ROW.match(xml):
            area += int(last[1]) * max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
    if area > MAX_AREA:
        message = _("The workbook spans more than %(limit)s cells. Delete the columns that hold no terms.")
        raise ListError(message, limit=f"{MAX_AREA:,}")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))

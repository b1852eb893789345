"""Takes terms from an Excel workbook."""

import re
import zipfile
import zlib
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from captions.matching.lists import table
from captions.matching.lists.terms import ListError, check_count

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# In bytes. A million rows of three columns unpack to about 200 MB.
MAX_UNPACKED = 300 * 1024 * 1024
# In cells. The reader holds the whole rectangle up to the farthest cell in memory, at 32 bytes each.
MAX_AREA = 12_000_000

_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d[^>]*[^/]>')
_LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>]*(?<!/)>', re.DOTALL)


def cells(data: bytes) -> list[str]:
    """The cells that hold terms in all visible sheets, and an empty one for each row without any."""
    try:
        if data.startswith(ZIP):
            _check_size(zipfile.ZipFile(BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [
            [
                list(map(_text, row))
                for row in workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
            ]
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except PasswordError as error:
        raise ListError("The workbook is protected by a password. Save it without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError) as error:
        raise ListError(f"The file is damaged, or is not an Excel workbook: {error}.") from error
    # Beside sheets whose header names the terms, one without is a cover or notes.
    headed = [bool(table.find_header(rows)) for rows in sheets]
    return [
        cell
        for rows, has_header in zip(sheets, headed, strict=True)
        for cell in (table.cells(rows, strict=True) if has_header or not any(headed) else [""] * len(rows))
    ]


def _check_size(archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise ListError("The file is an archive or a document, and not an xlsx workbook. Save it as xlsx, CSV or text.")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise ListError(f"The workbook unpacks to more than {MAX_UNPACKED >> 20} MB.")
    rows = area = 0
    for member in archive.infolist():
        # Reading each member also proves the size that it declares.
        with archive.open(member) as file:
            xml = file.read(member.file_size + 1)
        if last := _LAST_ROW.match(xml):
            rows += xml.count(b"</c></row>")
            check_count(rows, table.MAX_PREAMBLE)
            area += int(last[1]) * max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
    if area > MAX_AREA:
        raise ListError(f"The workbook spans more than {MAX_AREA:,} cells. Delete the columns that hold no terms.")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    # Excel stores the term 69 as the number 69.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

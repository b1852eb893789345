import io

import openpyxl


def xlsx(*sheets, hidden=()):
    """A workbook with sheets named S1, S2 and so on. A cell given as a tuple is a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row_number, row in enumerate(rows, 1):
            for column, value in row.items() if isinstance(row, dict) else enumerate(row, 1):
                cell = sheet.cell(row_number, column)
                cell.value, cell.number_format = value if isinstance(value, tuple) else (value, "General")
    book.save(file := io.BytesIO())
    return file.getvalue()

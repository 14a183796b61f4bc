"""Builds small workbooks as bytes."""

import io
import zipfile

import openpyxl


def create_xlsx(*filled_cells, styled_cells=()):
    """Return a workbook with 1 in A1, A2 and `filled_cells`, and only a number format in `styled_cells`."""
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for cell in ("A1", "A2", *filled_cells):
        workbook.active[cell] = 1
    for cell in styled_cells:
        workbook.active[cell].number_format = "0.00"
    workbook.save(content)
    return content.getvalue()


def create_ods(*rows):
    """Return a workbook in which each of `rows` is (repeat_count, empty_count, filled_count)."""
    body = ""
    for repeat_count, empty_count, filled_count in rows:
        cells = f'<table:table-cell table:number-columns-repeated="{empty_count}"/>'
        if filled_count:
            cells += (
                f'<table:table-cell table:number-columns-repeated="{filled_count}" '
                'office:value-type="float" office:value="1"/>'
            )
        body += f'<table:table-row table:number-rows-repeated="{repeat_count}">{cells}</table:table-row>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')
    return content.getvalue()

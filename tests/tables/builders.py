"""Build table files in memory, and read them."""

import io
import zipfile

import openpyxl
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from bvdesk.experiment.reading import Reading
from bvdesk.tables.reader import read_bytes
from bvdesk.tables.summary import format_cell
from bvdesk.utils.errors import InputError


def parse_table(content, **overrides):
    """Return the table in `content`, text or bytes, read as t.csv with `Reading(**overrides)`."""
    return read_bytes(
        content.encode() if isinstance(content, str) else content, "t.csv", Reading(**overrides)
    )


def parse_column(cells, separator=",", **overrides):
    """Return a table whose column y holds the |-separated `cells`."""
    lines = [f'{3 * index}{separator}"{cell}"' for index, cell in enumerate(cells.split("|"))]
    return parse_table("\n".join([f"x{separator}y", *lines]), **overrides)


def format_columns(table):
    """Return `table` as {name: "cell cell …"}, with _ for a missing cell."""
    return {
        column.name: " ".join(format_cell(column, value) or "_" for value in column.values)
        for column in table.columns
    }


def build_workbook(**rows_by_sheet):
    """Return the bytes of an xlsx file."""
    workbook = openpyxl.Workbook(write_only=True)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def build_merged_workbook(rows, *ranges):
    """Return the bytes of an xlsx file in which `ranges`, such as "A2:A4", are merged."""
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in ranges:
        workbook.active.merge_cells(cell_range)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def build_ods(rows):
    """Return the bytes of an ods file. A cell is a value, None if covered, or a dict of attributes."""
    sheet = Table(name="Data")
    for values in rows:
        sheet.addElement(row := TableRow())
        for value in values:
            if isinstance(value, str):
                value = {"valuetype": "string", "stringvalue": value}
            elif isinstance(value, int | float):
                value = {"valuetype": "float", "value": value}
            row.addElement(CoveredTableCell() if value is None else TableCell(**value))
    document = OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.write(content := io.BytesIO())
    return content.getvalue()


def build_zip(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def build_shared_string_xlsx(text, row_count):
    """Return an xlsx file whose `row_count` cells all refer to the shared string `text`."""
    rows = "".join(
        f'<row r="{row}"><c r="A{row}" t="s"><v>1</v></c></row>' for row in range(1, row_count + 1)
    )
    relationship = '<Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/>'  # noqa: E501
    return build_zip(
        {
            "_rels/.rels": f"<Relationships>{relationship.format('officeDocument', 'xl/workbook.xml')}"
            "</Relationships>",
            "xl/workbook.xml": '<workbook xmlns:r="r">'
            '<sheets><sheet name="S" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": "<Relationships>"
            f"{relationship.format('worksheet', 'worksheets/sheet1.xml')}</Relationships>",
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": f"<sst><si><t>unused</t></si><si><t>{text}</t></si></sst>",
        }
    )


def read_error_message(content):
    try:
        read_bytes(content, "t")
    except InputError as error:
        return str(error)
    return ""

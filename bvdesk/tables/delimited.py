"""Parsing of delimited text into a grid, with detection of its encoding and separator."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from bvdesk.experiment.reading import Reading
from bvdesk.tables.categories import normalize_label
from bvdesk.tables.cell_patterns import classify_cell
from bvdesk.tables.encodings import decode_sample, detect_encoding, find_encoding_sample
from bvdesk.tables.grid import BATCH_ROWS, MAX_PREAMBLE_ROWS, CellGrid, build_grid
from bvdesk.tables.read_log import ReadLog, format_rows, quote_text
from bvdesk.tables.table import ENCODING_HINT
from bvdesk.utils.errors import InputError

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar", " ": "white space"}

MAX_LINE_LENGTH = 1_000_000

_QUOTED_LINE = re.compile(r'"((?:[^"]|"")*+)"[,;]*\n?')
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 20_000
_SENTINEL = "\0"  # appended as a last line: it is parsed as its own row unless a quote is unclosed


def read_delimited(
    content: bytes, log: ReadLog, progress: Callable[[float], None]
) -> tuple[CellGrid, Reading]:
    """Return the grid, and `log.overrides` with the effective encoding and separator."""
    encoding = log.overrides.encoding or detect_encoding(content, log.schema)
    stream = io.BytesIO(content)
    try:
        lines = _decode_lines(stream, encoding)
        first_lines = list(islice(lines, MAX_PREAMBLE_ROWS))
        if _has_quoted_lines(first_lines):
            log.add_note("Whole lines are in quotation marks, which are removed.")
            first_lines, lines = list(map(_unquote_line, first_lines)), map(_unquote_line, lines)
        separator = log.overrides.separator or _detect_separator(first_lines, log)
        # Smaller batches for long lines, so that too wide a table is rejected before it fills the memory.
        batch_size = min(BATCH_ROWS, MAX_LINE_LENGTH // max(1, *map(len, first_lines)))
        grid = build_grid(
            _read_batches(
                chain(first_lines, lines),
                separator,
                batch_size,
                log,
                lambda: progress(1.0 if stream.closed else stream.tell() / len(content)),
            )
        )
    except UnicodeError as error:
        readings = decode_sample(find_encoding_sample(content))
        examples = "".join(f" In {name}: “{text}”." for name, text in readings.items() if name != encoding)
        raise InputError(
            f"The file's encoding is not {encoding}. {ENCODING_HINT}{examples}", "encoding"
        ) from error
    if not log.overrides.encoding and not encoding.startswith("utf"):
        sample = quote_text(find_encoding_sample(content).decode(encoding, "ignore"))
        log.add_note(
            f"The text is read as {encoding}: {sample}. "
            "If letters look wrong, the encoding is the cause. "
            f"{ENCODING_HINT}"
        )
    if separator == " ":
        grid = replace(grid, raw_lines=tuple(first_lines))
    return grid, replace(log.overrides, encoding=encoding, separator=separator)


def _decode_lines(stream: io.BytesIO, encoding: str) -> Iterator[str]:
    def read_blocks() -> Iterator[list[str]]:
        with io.TextIOWrapper(stream, encoding) as text_stream:
            block = [text_stream.readline(MAX_LINE_LENGTH + 2).removeprefix("\ufeff")]
            while block:
                if len(block[-1]) > MAX_LINE_LENGTH:  # a long line is always the last of its block
                    raise InputError(
                        f"A line is longer than {MAX_LINE_LENGTH:,} characters, the limit.", "table"
                    )
                # Fixed-width exports pad with NUL.
                yield [line.replace("\0", "") for line in block] if "\0" in "".join(block) else block
                block = text_stream.readlines(2**16)

    return chain.from_iterable(read_blocks())


def _has_quoted_lines(lines: list[str]) -> bool:
    """A spreadsheet that has read each line as one cell saves it in quotes, and doubles the quotes inside."""
    lines = [line for line in lines if line.strip()]
    cells = [match[1] for line in lines if (match := _QUOTED_LINE.fullmatch(line))]
    if len(cells) < 2:
        return bool(cells) and _has_doubled_quotes(lines[0], cells)
    first_fields, second_fields = (re.split("[,;\t]", cell) for cell in cells[:2])
    # One column of quoted text or numbers also has this form.
    has_names = len(first_fields) > 1 < len(second_fields) and classify_cell(cells[0]) == "text"
    if len(cells) == len(lines):
        return has_names
    has_title = len(lines) - len(cells) <= 3 and "number" in set(map(classify_cell, second_fields)) - set(
        map(classify_cell, first_fields)
    )
    return (has_names and has_title and len(cells) > 3) or _has_doubled_quotes(lines[0], cells)


def _has_doubled_quotes(header: str, cells: list[str]) -> bool:
    return bool(re.search("[,;\t]", header)) and any(
        re.search('[,;\t]""[^"]+""([,;\t]|$)', cell) for cell in cells
    )


def _unquote_line(line: str) -> str:
    return match[1].replace('""', '"') + "\n" if (match := _QUOTED_LINE.fullmatch(line)) else line


def _has_one_number_per_line(lines: list[str]) -> bool:
    """`23,9` is one number if the header or another line has no comma, unless the lines are numbered."""
    cells = [cell for line in lines if (cell := line.strip())]
    types = list(map(classify_cell, cells))
    if "number" not in types or types.count("text") > 3 + len(cells) / 20:
        return False
    start = types.index("number")
    numbers = [cell for cell, cell_type in zip(cells, types, strict=True) if cell_type == "number"]
    header = cells[start - 1] if start else ""
    if not any("," in number for number in numbers) or re.search("[,;|\t]", header):
        return False
    if not all("," in number for number in numbers):
        return True
    is_numbered = all(number.startswith(f"{index},") for index, number in enumerate(numbers, 1))
    return bool(header) and not (is_numbered and len(numbers) > 4)


def _detect_separator(all_lines: list[str], log: ReadLog) -> str:
    from clevercsv import Detector

    lines = [line for line in all_lines if line.strip() and line[0] != "#"]
    names = set(map(normalize_label, log.schema.column_names)) if log.schema else set()
    has_one_name = len(lines) > 1 and normalize_label(lines[0]) in names and not re.search("[;|\t]", lines[1])
    if has_one_name or (
        lines and all(_QUOTED_LINE.fullmatch(line) and line.rstrip()[-1] == '"' for line in lines)
    ):
        return "\t"  # a single column
    sample = lines[-_SAMPLE_LINES:]  # the first lines may be a preamble
    while len(sample) > 3 and sum(map(len, sample)) > _SAMPLE_CHARACTERS:
        sample = sample[len(sample) // 2 :]
    if len(lines) > 1 and _is_space_separated(lines[0], sample[1:]):
        return " "
    if _has_one_number_per_line(all_lines[:_SAMPLE_LINES]):
        log.add_note("Each line is read as one number. If commas separate columns, choose the separator.")
        return "\t"
    sample = [_normalize_line(line[:_SAMPLE_CHARACTERS]) for line in sample]
    dialect = Detector().detect("".join(sample), delimiters=SEPARATORS)
    if dialect is None:
        raise InputError("It is not clear what separates the columns. Choose the separator.", "separator")
    return str(dialect.delimiter or "\t")  # no delimiter: a single column


def _is_space_separated(header: str, lines: list[str]) -> bool:
    """`7 250,5` could be 7 250 and 5, but not below a `header` of two names without a comma."""
    names, rows = header.split(), [line[:_SAMPLE_CHARACTERS].split() for line in lines]
    if len(names) < 2 or re.search("[,;|\t]", header) or any(len(row) != len(names) for row in rows):
        return False
    tokens = [token for row in rows for token in row if re.search("[,;|]", token)]
    return bool(tokens) and all(classify_cell(token) == "number" for token in tokens)


def _normalize_line(line: str) -> str:
    """Remove decimal commas and alignment spaces, which the detector would take for separators."""
    line = re.sub(" +", " ", line).strip(" \n")
    if ";" in line or "\t" in line:
        cells = re.split("([;\t])", line)
        line = "".join("0" if classify_cell(cell.strip()) == "number" else cell for cell in cells)
    if all(classify_cell(cell) == "number" for cell in line.split(",")):  # 1 200,2 500
        return line + "\n"
    tokens = line.split(" ")
    values = [token for token in tokens if classify_cell(token) in ("number", "date")]
    # One token with a comma is inconclusive: "Group 1,5" is a label and a number.
    if len(values) == len(tokens) > 1 or sum("," in value for value in values) > 1:
        line = " ".join(
            token.replace(",", ".") if classify_cell(token) == "number" else token for token in tokens
        )
    return line + "\n"


def _read_batches(
    lines: Iterator[str],
    separator: str,
    batch_size: int,
    log: ReadLog,
    report_progress: Callable[[], None],
) -> Iterator[list[list[str]]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(chain(lines, [_SENTINEL]), delimiter=separator, skipinitialspace=True)
    row_count = 0
    merged_rows: list[int] = []
    while True:
        start_line = reader.line_num
        batch: list[list[str]] = []
        try:
            batch.extend(islice(reader, batch_size))
        except csv.Error as error:
            raise _create_unclosed_quote_error(row_count + len(batch) + 1) from error
        if batch[-1] and batch[-1][-1].endswith(_SENTINEL) and batch[-1] != [_SENTINEL]:
            raise _create_unclosed_quote_error(row_count + len(batch))
        if reader.line_num - start_line > len(batch):
            merged_rows += [
                index for index, row in enumerate(batch, row_count) if _is_merged_row(row, separator)
            ]
        if batch[-1] == [_SENTINEL]:
            break
        row_count += len(batch)
        report_progress()
        yield batch
    if merged_rows:
        log.add_note(
            f"A quoted cell runs over several lines in {format_rows(merged_rows)}. Check its quotation marks."
        )
    yield batch[:-1]


def _is_merged_row(row: list[str], separator: str) -> bool:
    """Two unintended quotes merge the separators and newlines between them into one cell."""
    return any("\n" in cell and cell.count(separator) >= len(row) - 1 for cell in row)


def _create_unclosed_quote_error(row_number: int) -> InputError:
    return InputError(
        f'A cell in row {row_number:,} does not end. Look for a quotation mark (") left open.', "table"
    )

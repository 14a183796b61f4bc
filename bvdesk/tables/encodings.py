"""Detection of a text file's encoding."""

import locale
import re
import sys

from bvdesk.tables.table import Table
from bvdesk.utils.errors import InputError

UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "gb18030", "cp949", "big5", "mac-roman", "cp850"),
)
_SAMPLE_BYTES = 200
_SAMPLE_CHARACTERS = 24
_NON_ASCII = re.compile(rb"[\x80-\xff]")


def get_system_code_page() -> str:
    """Return the code page in which Excel saves CSV: the ANSI one on Windows, and otherwise Windows-1252."""
    code_page = locale.getencoding() if sys.platform == "win32" else "cp1252"
    return "cp1252" if code_page in ("cp65001", "utf-8") else code_page


def detect_encoding(content: bytes, schema: Table | None) -> str:
    """Return a Unicode encoding, or else the code page of `schema` or of the computer.

    A few letters cannot distinguish code pages, so only one is a candidate.
    """
    import chardet
    from chardet.registry import lookup_encoding

    code_page = lookup_encoding(schema.code_page or "") if schema else None
    candidate = code_page or get_system_code_page()
    encoding = chardet.detect(
        content,
        max_bytes=len(content),
        include_encodings=("ascii", *UNICODE_ENCODINGS, candidate),
        no_match_encoding=candidate,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError("The file is binary, not a table. Save it as CSV, xlsx or ods.", "table")
    return "utf-8" if encoding == "ascii" else encoding


def find_encoding_sample(content: bytes) -> bytes:
    """Return the start of the first line that is not ASCII, usually the header; empty if there is none."""
    # UTF-16 has NUL bytes, and is not mistaken for a code page.
    if content.isascii() or b"\0" in content[:_SAMPLE_BYTES] or not (match := _NON_ASCII.search(content)):
        return b""
    window = content[max(0, match.start() - 12) : match.start() + _SAMPLE_BYTES]
    return next(line for line in window.splitlines() if not line.isascii())


def decode_sample(sample: bytes) -> dict[str, str]:
    """Return the start of `sample` in each encoding in which it is valid, for the user to choose from."""
    texts = {name: sample.decode(name, "replace")[:_SAMPLE_CHARACTERS] for name in ("utf-8", *CODE_PAGES)}
    return {name: " ".join(text.split()) for name, text in texts.items() if text and "\ufffd" not in text}

"""The command line. Modules that need numpy are imported after `main` has limited its thread count."""

import argparse
import codecs
import contextlib
import errno
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from bvdesk import __version__
from bvdesk.cli import check, compare, export, inspect, merge, predict, run
from bvdesk.cli.subcommand import StatusCallback
from bvdesk.utils.errors import CheckFailedError, InputError

_ASCII_REPLACEMENTS = {
    **{"²": "^2", "λ": "lambda", "σ": "sigma", "ρ": "rho", "γ": "gamma", "∞": "inf", "→": "->", "±": "+/-"},
    **{"–": "-", "−": "-", "…": "...", "×": "x", "“": '"', "”": '"', "‘": "'", "’": "'"},
}
_EXPONENT = re.compile("(?<=10)[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")

SUBCOMMANDS = {
    "run": run.SUBCOMMAND,
    "compare": compare.SUBCOMMAND,
    "inspect": inspect.SUBCOMMAND,
    "predict": predict.SUBCOMMAND,
    "export": export.SUBCOMMAND,
    "merge": merge.SUBCOMMAND,
    "check": check.SUBCOMMAND,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand or open the window, and return the exit status. `argv` omits the program name."""
    for library in ("OPENBLAS", "OMP", "MKL"):  # threads slow down operations on small matrices
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    codecs.register_error("bvdesk-ascii", _replace_with_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="bvdesk-ascii")
    argv = list(sys.argv[1:] if argv is None else argv)
    try:
        if argv and argv[0] in SUBCOMMANDS:
            return _run_subcommand(argv[0], argv[1:])
        return _open_window(argv)
    except (InputError, CheckFailedError) as error:
        print(_sanitize_output(f"bvdesk: {error}"), file=sys.stderr)
        return 2
    except MemoryError:
        print(
            "bvdesk: There is not enough memory for this. Use fewer rows or a smaller model.", file=sys.stderr
        )
        return 2
    except KeyboardInterrupt:
        return 130


def _run_subcommand(name: str, argv: Sequence[str]) -> int:
    subcommand = SUBCOMMANDS[name]
    parser = argparse.ArgumentParser(f"bvdesk {name}", description=f"{subcommand.help.capitalize()}.")
    subcommand.add_arguments(parser)
    arguments = parser.parse_intermixed_args(argv)
    with _open_status_line() as progress:
        text = subcommand.execute(arguments, progress)
    try:
        print(_sanitize_output(text), flush=True)
    except OSError as error:
        # Otherwise the flush of stdout at interpreter exit would raise the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # a closed pipe, as POSIX and Windows report it
            raise InputError(f"Cannot write the output: {error.strerror}.") from error
    return 0


def _open_window(argv: Sequence[str]) -> int:
    subcommand_list = "".join(f"\n  {name:<10}{subcommand.help}" for name, subcommand in SUBCOMMANDS.items())
    parser = argparse.ArgumentParser(
        "bvdesk",
        usage=f"bvdesk [FILE]\n       bvdesk {{{','.join(SUBCOMMANDS)}}} ...",
        description="See how a model's error splits into bias, variance and noise.",
        epilog=f"commands (each has its own --help; only check needs a display):{subcommand_list}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="an experiment or a table to open")
    parser.add_argument("--version", action="version", version=f"bvdesk {__version__}")
    path = parser.parse_args(argv).file

    from bvdesk.ui.launcher import open_window

    return open_window(path)


@contextlib.contextmanager
def _open_status_line() -> Iterator[StatusCallback | None]:
    """Yield a callback that overwrites one line of stderr, or None if stderr is not a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return

    def show_status(text: str) -> None:
        print(f"\r{text:<70}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show_status
    finally:
        show_status("")


def _sanitize_output(text: str) -> str:
    """Replace control characters with spaces: a column name could hold a terminal escape sequence."""
    # A code page has only some superscripts, so an exponent cannot be replaced one character at a time.
    if not (getattr(sys.stdout, "encoding", None) or "utf").lower().startswith("utf"):
        text = _EXPONENT.sub(lambda match: f"^{unicodedata.normalize('NFKC', match[0])}", text)
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def _replace_with_ascii(error: UnicodeError) -> tuple[str, int]:
    """Return an ASCII replacement for the first unencodable character, and the index to resume at."""
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    return _ASCII_REPLACEMENTS.get(char, char.encode("ascii", "backslashreplace").decode()), error.start + 1

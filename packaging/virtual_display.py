"""A virtual display whose pixels can be read from outside the program that draws them."""

import contextlib
import mmap
import os
import signal
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import debian
from environment import Command

WIDTH, HEIGHT = 1366, 768
TIMEOUT_SECONDS = 60
_VARIANCE_BGR = (38, 173, 234)  # the blue, green and red of the variance's fill
_MATCH_TABLES = [bytes(abs(level - expected) < 10 for level in range(256)) for expected in _VARIANCE_BGR]
_STRIDE = 97  # pixels between samples, so that polling does not slow the program under test


@dataclass(frozen=True)
class VirtualDisplay:
    name: str
    pixels: mmap.mmap

    def has_plot(self) -> bool:
        start = len(self.pixels) - 4 * WIDTH * HEIGHT
        blue, green, red = (
            int.from_bytes(self.pixels[start + channel :: 4 * _STRIDE].translate(table))
            for channel, table in enumerate(_MATCH_TABLES)
        )
        return (blue & green & red).bit_count() >= 20

    @contextlib.contextmanager
    def run_until_plotted(self, command: Command) -> Iterator[float]:
        """Start `command`, yield the seconds until its plot appears, and kill it when the block exits."""
        while self.has_plot():
            time.sleep(0.05)
        start_time = time.monotonic()
        with subprocess.Popen(command, env={**os.environ, "DISPLAY": self.name}, process_group=0) as process:
            try:
                while not self.has_plot():
                    if process.poll() is not None or time.monotonic() > start_time + TIMEOUT_SECONDS:
                        sys.exit(f"No plot appeared from {' '.join(map(str, command))}")
                    time.sleep(0.005)
                yield time.monotonic() - start_time
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def press_key(self, key: str) -> None:
        """Send `key` to the window at the centre: with no window manager, the pointer sets the focus."""
        arguments = ["mousemove", str(WIDTH // 2), str(HEIGHT // 2), "key", key]
        subprocess.run(["xdotool", *arguments], env={**os.environ, "DISPLAY": self.name}, check=True)

    def save_screenshot(self, path: Path) -> None:
        rows = bytearray()
        for row in map(self._read_row, range(HEIGHT)):
            rgb = bytearray(3 * WIDTH)
            rgb[0::3], rgb[1::3], rgb[2::3] = row[2::4], row[1::4], row[0::4]
            rows += b"\0" + rgb
        header = b"IHDR" + struct.pack(">2I5B", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
        with path.open("wb") as file:
            file.write(b"\x89PNG\r\n\x1a\n")
            for chunk in (header, b"IDAT" + zlib.compress(rows), b"IEND"):
                file.write(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))
        print(f"Saved a screenshot as {path}.")

    def _read_row(self, row_index: int) -> bytes:
        start = len(self.pixels) - 4 * WIDTH * (HEIGHT - row_index)
        return self.pixels[start : start + 4 * WIDTH]


@contextlib.contextmanager
def start_virtual_display() -> Iterator[VirtualDisplay]:
    debian.install_packages(debian.find_missing_packages({"Xvfb": "xvfb"}))
    with tempfile.TemporaryDirectory() as directory:
        options = ["-displayfd", "1", "-noreset", "-fbdir", directory, "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with subprocess.Popen(["Xvfb", *options], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                name = f":{server.stdout.readline().strip()}"
                with Path(directory, "Xvfb_screen0").open("rb") as file:
                    yield VirtualDisplay(name, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            finally:
                server.terminate()

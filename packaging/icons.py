"""Render resources/icon.svg in the icon formats of Windows and macOS: icons.py OUTPUT_DIRECTORY."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from bvdesk.utils.paths import RESOURCES

output_directory = Path(sys.argv[1])
output_directory.mkdir(parents=True, exist_ok=True)
reader = QImageReader(str(RESOURCES / "icon.svg"))
reader.setScaledSize(QSize(1024, 1024))
reader.read().save(str(output_directory / "bvdesk.png"))
for name in ("bvdesk.ico", "bvdesk.icns"):
    Image.open(output_directory / "bvdesk.png").save(output_directory / name)

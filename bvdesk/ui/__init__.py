"""The window. Nothing outside this package imports Qt."""

import os

# pyqtgraph would prefer PyQt6 wherever that is installed too.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"

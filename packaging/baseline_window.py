"""A minimal pyqtgraph window: the baseline of launch_benchmark.py."""

import pyqtgraph
from PySide6.QtWidgets import QApplication

app = QApplication([])
plot = pyqtgraph.PlotWidget(background="white")
plot.plot([0, 1, 2], [2, 1, 2], fillLevel=0, brush="#eaad26")  # the colour that virtual_display.py waits for
plot.resize(1280, 640)
plot.show()
app.exec()

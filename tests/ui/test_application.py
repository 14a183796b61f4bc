import subprocess
import sys

# In a subprocess, because pytest-qt may already have created a plain QApplication.
FILE_OPEN_SCRIPT = """
from PySide6.QtGui import QFileOpenEvent
from bvdesk.ui.application import get_application
application = get_application()
application.file_open_requested.connect(lambda path: print(path.name))
application.sendEvent(application, QFileOpenEvent("lab 1.bvdesk"))
"""


def test_file_open_event_is_emitted_as_a_path():
    output = subprocess.check_output([sys.executable, "-c", FILE_OPEN_SCRIPT], text=True, timeout=60)
    assert output == "lab 1.bvdesk\n"

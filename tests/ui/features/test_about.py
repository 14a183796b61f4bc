from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from bvdesk import __version__
from bvdesk.ui.features.about.dialog import AboutDialog


def test_about_dialog_shows_the_version_and_the_notices_that_the_lgpl_requires(window):
    window.commands.run_command("about")
    dialog = window.findChild(AboutDialog)
    assert dialog.isVisible()
    assert any(f"bvdesk {__version__}" in label.text() for label in dialog.findChildren(QLabel))
    assert "download.qt.io" in dialog.page_text.toPlainText()
    for title, expected in {"GNU LGPL 3": "LESSER GENERAL PUBLIC", "GNU GPL 3": "GNU GENERAL PUBLIC"}.items():
        dialog.page_list.setCurrentItem(dialog.page_list.findItems(title, Qt.MatchFlag.MatchExactly)[0])
        assert expected in dialog.page_text.toPlainText()
    dialog.close()

from PySide6.QtTest import QTest

from bvdesk.ui.features.lessons.glossary import GlossaryDialog


def test_typing_filters_the_entries(window):
    window.commands.run_command("glossary")
    dialog = window.findChild(GlossaryDialog)
    assert dialog.isVisible() and "Bagging" in dialog.entry_view.toPlainText()
    QTest.keyClicks(dialog.search_edit, "vc dim")
    assert dialog.entry_view.toPlainText().startswith("VC dimension")
    assert "Bagging" not in dialog.entry_view.toPlainText()

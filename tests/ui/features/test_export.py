import csv
from xml.etree import ElementTree

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from bvdesk import run
from bvdesk.experiment.experiment import Sweep
from bvdesk.experiment.table_data import TableData
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.teaching.gallery_figures import FIGURES
from bvdesk.ui.features.export import controller
from bvdesk.ui.features.export.controller import ExportController
from bvdesk.ui.features.gallery import FigureBanner
from tests.ui.input_events import click, select_option


@pytest.fixture
def wait_for_exports(window, qtbot):
    """A function that waits until the export queue is empty, and returns its notifications' text."""

    def wait_for_queue():
        qtbot.waitUntil(lambda: not window.findChild(ExportController).queue.is_busy, timeout=120_000)
        return " ".join(
            message.text for topic, message in window.notifications.messages.items() if "export" in topic
        )

    return wait_for_queue


@pytest.fixture
def set_save_path(monkeypatch, tmp_path):
    """A function that makes the save dialog return the named file in `tmp_path`, and returns its path."""

    def patch_save_dialog(name):
        monkeypatch.setattr(controller, "prompt_save_path", lambda *_: tmp_path / name)
        return tmp_path / name

    return patch_save_dialog


@pytest.fixture
def wait_for_preview(window, qtbot):
    """A function that waits until the preview matches its controls, and returns the dialog."""

    def wait_for_drawing():
        dialog = window.findChild(ExportController).preview
        qtbot.waitUntil(lambda: not dialog.job_runner.is_busy, timeout=120_000)
        return dialog

    return wait_for_drawing


def click_menu_action(qtbot, menu, text):
    action = next(action for action in menu.actions() if action.text().replace("&", "") == text)
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def open_context_menu(plot):
    position, viewport = QPoint(80, 80), plot.viewport()
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, viewport.mapToGlobal(position))
    )
    return QApplication.activePopupWidget()


def read_svg_text(svg_path):
    return "".join(ElementTree.parse(svg_path).getroot().itertext())


def test_the_context_menu_copies_a_light_slide_in_the_dark_theme(window, qtbot, wait_for_exports):
    window.state.update_display_options(dark=True)
    click_menu_action(qtbot, open_context_menu(window.plot_area.main_plots["errors"]), "Copy this plot")
    assert "clipboard" in wait_for_exports()
    image = QApplication.clipboard().image()
    assert (image.width(), image.height(), image.pixelColor(3, 3).name()) == (2560, 1440, "#ffffff")


def test_a_view_is_saved_with_its_selected_layer(
    window, qtbot, wait_until_idle, set_save_path, wait_for_exports
):
    window.state.open_view("map")
    wait_until_idle(window)
    qtbot.mouseClick(
        window.plot_area.view_stack.current_view.layer_buttons.button(2),
        Qt.MouseButton.LeftButton,
        pos=QPoint(8, 8),
    )
    output_path = set_save_path("map.svg")
    click_menu_action(
        qtbot, open_context_menu(window.plot_area.view_stack.current_view.plots[0]), "Save this plot…"
    )
    click(window.findChild(ExportController).preview.save_button)
    assert wait_for_exports() == "Saved map.svg."
    assert "Variance with ridge" in read_svg_text(output_path)


def test_the_preview_s_options_reach_the_file_and_hidden_layers_do_not(
    window, qtbot, set_save_path, wait_for_preview, wait_for_exports
):
    window.state.update_display_options(hidden_layers=frozenset({"truth"}), show_term_lines=True)
    window.commands.run_command("save_plots")
    dialog = wait_for_preview()
    form, first_image = dialog.form, dialog.image_view.image
    assert form.plot_names == ["fits", "curves", "errors"]
    assert first_image.width() / first_image.height() == pytest.approx(16 / 9)

    qtbot.keyClicks(form.title_edit, "a<b")
    select_option(form.size_box, "Square")
    select_option(form.axes_box, "Training and test error")
    click(form.log_box)
    qtbot.keyClicks(form.limit_edits[2], "0")
    assert "must be positive" in wait_for_preview().status_label.text()
    assert not dialog.save_button.isEnabled()
    qtbot.keyClicks(form.limit_edits[2], ".001")
    image = wait_for_preview().image_view.image
    assert image.width() == image.height()

    output_path = set_save_path("figure.svg")
    click(dialog.save_button)
    assert wait_for_exports() == "Saved figure.svg." and not dialog.isVisible()
    assert ElementTree.parse(output_path).getroot().get("viewBox") == "0 0 1600 1600"
    text = read_svg_text(output_path)
    assert "a<b" in text and "0.001" in text and "their average" in text and "true function" not in text


def test_a_gallery_figure_opens_with_its_caption_and_exports_all_its_scenes(
    window, wait_until_idle, set_save_path, wait_for_exports
):
    banner, figure, experiment = (
        window.findChild(FigureBanner),
        FIGURES["learning-curves"],
        window.state.experiment,
    )
    window.commands.run_command("figure_learning-curves")
    assert banner.isVisible() and banner.text == figure.caption
    click(banner.scene_buttons.button(1))
    assert wait_until_idle(window).plan.get_value("degree") == 6
    output_path = set_save_path("figure.svg")
    click(banner.export_button)
    click(window.findChild(ExportController).preview.save_button)
    wait_for_exports()
    for text in (figure.title, "Polynomial, degree 1", "Polynomial, degree 6"):
        assert text in read_svg_text(output_path)
    click(banner.back_button)
    assert (window.state.experiment, window.state.view_name, banner.isVisible()) == (experiment, None, False)


def test_a_sketch_has_no_context_menu(window, wait_until_idle):
    window.commands.run_command("sketch")
    wait_until_idle(window)
    assert open_context_menu(window.plot_area.fits) is None


def test_all_queued_exports_are_written(window, set_save_path, wait_for_exports):
    paths = []
    for command, name in (("save_report", "r.pdf"), ("save_numbers", "n.csv"), ("save_script", "m.py")):
        paths.append(set_save_path(name))
        window.commands.run_command(command)
    window.commands.run_command("copy_script")
    wait_for_exports()
    assert [path.read_bytes()[1:4] for path in paths] == [b"PDF", b"\xbb\xbfp", b'""P']
    assert QApplication.clipboard().text() == paths[2].read_text("utf-8")


def test_the_report_includes_the_open_view_if_it_has_a_plot(
    window, wait_until_idle, set_save_path, wait_for_exports
):
    window.state.open_view("coefficients")
    page_counts = []
    for family in ("polynomial", "neighbors"):
        window.state.update_settings(family=family, sweep=Sweep(values=(3,)))
        wait_until_idle(window)
        output_path = set_save_path(f"{family}.pdf")
        window.commands.run_command("save_report")
        wait_for_exports()
        page_counts.append(output_path.read_bytes().count(b"/Type /Page\n"))
    assert page_counts == [3, 2]


@pytest.mark.worker_processes
def test_a_stopped_sweep_is_completed_before_it_is_exported(window, qtbot, set_save_path, wait_for_exports):
    state = window.state
    state.update_settings(repeats=5000)
    qtbot.waitUntil(lambda: state.result is not None, timeout=60_000)
    state.stop()
    assert not state.evaluator.get_complete_result(state.plan)
    output_path = set_save_path("n.csv")
    window.commands.run_command("save_numbers")
    assert "after running all 5,000" in window.notifications.messages["export"].text
    wait_for_exports()
    variances = [
        float(row["variance"]) for row in csv.DictReader(output_path.read_text("utf-8-sig").splitlines())
    ]
    assert variances == pytest.approx(run(state.experiment).as_dict()["terms"]["variance"])


def test_a_cancelled_export_writes_no_file_and_the_next_one_succeeds(
    window, qtbot, set_save_path, wait_for_exports
):
    window.state.update_settings(repeats=100_000, size=300)
    window.state.stop()
    output_path = set_save_path("n.csv")
    window.commands.run_command("save_numbers")
    qtbot.mouseClick(window.notifications.messages["export"].buttons[0], Qt.MouseButton.LeftButton)
    window.commands.run_command("copy_script")
    assert "script is on the clipboard" in wait_for_exports()
    assert not list(output_path.parent.iterdir())


def test_saving_every_plot_needs_confirmation_to_overwrite_a_file(
    window, qtbot, set_save_path, wait_for_exports
):
    existing_path = set_save_path("p.svg").with_name("p-fits.svg")
    existing_path.write_text("mine")
    window.commands.run_command("save_every_plot")
    assert "would replace p-fits.svg" in wait_for_exports()
    assert existing_path.read_text() == "mine"
    qtbot.mouseClick(window.notifications.messages["export problem"].buttons[0], Qt.MouseButton.LeftButton)
    wait_for_exports()
    assert "Fitted curves" in read_svg_text(existing_path)


def test_overwriting_the_open_table_and_a_wrong_suffix_are_rejected(
    window, wait_until_idle, set_save_path, wait_for_exports
):
    table_path, text = (
        set_save_path("t.csv"),
        "a,b\n" + "".join(f"{row * 7 % 40},{row * 11 % 17}\n" for row in range(40)),
    )
    table_path.write_text(text)
    window.state.set_experiment(
        window.state.experiment.changed(data=TableData(str(table_path), "b", ("a",), rows="independent"))
    )
    wait_until_idle(window)
    window.commands.run_command("save_numbers")
    assert "one of the files being read" in wait_for_exports()
    window.commands.run_command("save_report")
    assert "must end in .pdf" in wait_for_exports()
    assert table_path.read_text() == text


def test_the_request_includes_the_open_view_s_job_result(window, wait_until_idle):
    window.state.open_view("map")
    wait_until_idle(window)
    job_result = window.plot_area.view_stack.current_view.plots[0].plot_data.job_result
    request = window.findChild(ExportController)._create_request()
    assert job_result is not None and list(request.job_results.values()) == [job_result]


@pytest.mark.worker_processes
def test_opening_the_menu_preloads_qt_in_one_additional_process(window):
    pool, menu = get_shared_pool(), window.commands.get_menu(controller.EXPORT_MENU)
    pool.close()
    pool.start_process()
    for _ in range(2):
        menu.aboutToShow.emit()
        assert pool.process_count == 2


def test_the_numbers_can_be_saved_as_a_workbook(window, set_save_path, wait_for_exports):
    output_path = set_save_path("n.xlsx")
    window.commands.run_command("save_numbers")
    assert wait_for_exports() == "Saved n.xlsx."
    header, *rows = openpyxl.load_workbook(output_path).active.values
    assert [row[header.index("values")] for row in rows] == list(window.state.plan.values)

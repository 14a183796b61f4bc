"""The values of `--plot` that are not the name of one widget. This module imports no Qt."""

from pathlib import Path

from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.scene import PLOT_NAMES, VIEW_PANE, Scene

MAIN_PLOTS = "main"  # the main plots on one slide
ALL_PLOTS = "all"  # one slide for each plot
STACKED_TERMS, TERM_CURVES = "decomposition", "curves"  # the two modes of one main plot
NAME_SEPARATOR = ","  # between the names of plots that share a slide


def get_plot_path(output_path: Path, plot_name: str) -> Path:
    """Return the path of the slide `plot_name` when `ALL_PLOTS` is exported to `output_path`."""
    return output_path.with_stem(f"{output_path.stem}-{plot_name}")


def resolve_plot_name(widget_name: str, options: DisplayOptions) -> str:
    """Return the value of `--plot` that draws the main plot or view `widget_name` as `options` show it."""
    return TERM_CURVES if widget_name == STACKED_TERMS and options.show_term_lines else widget_name


def expand_plot_names(selection: str, options: DisplayOptions) -> list[str]:
    """Return the distinct names in the comma-separated `selection`, with `MAIN_PLOTS` expanded."""
    main_names = [resolve_plot_name(name, options) for name in PLOT_NAMES]
    items = map(str.strip, selection.split(NAME_SEPARATOR))
    return list(
        dict.fromkeys(name for item in items for name in (main_names if item == MAIN_PLOTS else [item]))
    )


def list_scene_plots(scene: Scene) -> list[str]:
    """Return the names of the main plots and the view that `scene` shows."""
    names = [*(PLOT_NAMES if scene.visible_plots is None else scene.visible_plots), scene.view_name]
    if scene.maximized_pane:
        names = [scene.view_name if scene.maximized_pane == VIEW_PANE else scene.maximized_pane]
    return [resolve_plot_name(name, scene.display_options) for name in names if name]

"""A scene: an experiment with everything that decides how the window shows it."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment
from bvdesk.experiment.experiment_file import experiment_from_toml, experiment_to_toml
from bvdesk.experiment.pinned_model import PinnedModel, pins_from_toml, pins_to_toml
from bvdesk.experiment.serialization import from_toml, require_section, to_toml
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.lesson import MAX_LINE_LENGTH, validate_length
from bvdesk.utils.errors import InputError

MAX_SCENES = 100
MAX_CAPTION_LENGTH = 600
PLOT_NAMES = ("fits", "decomposition", "errors")
VIEW_PANE = "view"
PANE_NAMES = (*PLOT_NAMES, VIEW_PANE)
# These display options belong to the screen or the pointer, so a scene neither stores nor sets them.
_TRANSIENT_OPTIONS = ("dark", "scale", "highlighted_term", "highlighted_fit_index")


@dataclass(frozen=True)
class Scene:
    title: str
    experiment: Experiment = OPENING_EXAMPLE
    caption: str = ""  # what to look at, shown beside the title
    pins: tuple[PinnedModel, ...] = ()
    display_options: DisplayOptions = field(default_factory=DisplayOptions)
    visible_plots: tuple[str, ...] | None = None  # of PLOT_NAMES; None for all
    view_name: str | None = None
    maximized_pane: str | None = None  # one of PANE_NAMES
    table_digests: tuple[str, ...] = ()  # SHA-256 of its table file when it was captured

    def __post_init__(self) -> None:
        if not self.title.strip():
            raise InputError("A scene needs a title.", "title")
        validate_length("title", self.title, MAX_LINE_LENGTH)
        validate_length("caption", self.caption, MAX_CAPTION_LENGTH)
        if not set(self.visible_plots or ()) <= set(PLOT_NAMES):
            raise InputError(f"visible_plots may only hold {', '.join(PLOT_NAMES)}.", "visible_plots")
        if self.maximized_pane not in (None, *PANE_NAMES):
            raise InputError(f"maximized_pane must be one of {', '.join(PANE_NAMES)}.", "maximized_pane")
        if self.view_name is None and (self.visible_plots == () or self.maximized_pane == VIEW_PANE):
            raise InputError("A scene that shows no main plot needs a view_name.", "view_name")
        object.__setattr__(self, "display_options", self.merge_display_options(DisplayOptions()))

    def merge_display_options(self, current: DisplayOptions) -> DisplayOptions:
        """Return the scene's display options, with the theme and the other transient fields of `current`."""
        return replace(self.display_options, **{name: getattr(current, name) for name in _TRANSIENT_OPTIONS})


def scenes_from_toml(sections: object, directory: Path) -> tuple[Scene, ...]:
    """Deserialize scenes whose table paths are relative to `directory`. An error names its scene."""
    if not isinstance(sections, list) or len(sections) > MAX_SCENES:
        raise InputError(f"scenes must be a list of at most {MAX_SCENES} scenes.", "scenes")
    scenes = []
    for number, section in enumerate(sections, 1):
        try:
            scenes.append(scene_from_toml(section, directory))
        except InputError as error:
            raise InputError(f"Scene {number}: {error}", "scenes") from error
    return tuple(scenes)


def scene_from_toml(section: object, directory: Path) -> Scene:
    keys = require_section(section, "A scene")
    experiment = experiment_from_toml(require_section(keys.get("experiment", {}), "experiment"), directory)
    pins = pins_from_toml(keys.get("pins", []))
    return from_toml(Scene, keys, "the scene", experiment=experiment, pins=pins)


def scene_to_toml(scene: Scene, directory: Path) -> dict[str, Any]:
    """Serialize `scene`, with table paths relative to `directory`. Defaults are omitted."""
    keys = _serialize_changed_fields(scene, Scene(scene.title))
    keys |= {"experiment": experiment_to_toml(scene.experiment, directory), **pins_to_toml(scene.pins)}
    keys["display_options"] = _serialize_changed_fields(scene.display_options, DisplayOptions())
    return {"title": scene.title, **keys}


def _serialize_changed_fields(record: Any, default: Any) -> dict[str, Any]:
    """Unlike `to_toml`, this keeps an empty list whose default is not empty."""
    values = {item.name: getattr(record, item.name) for item in fields(record)}
    return {name: to_toml(value) for name, value in values.items() if value != getattr(default, name)}

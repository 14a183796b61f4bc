"""Models pinned for comparison, and their serialization."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bvdesk.experiment.experiment import Model
from bvdesk.experiment.experiment_file import experiment_from_toml
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.serialization import require_section, to_toml, validate_keys
from bvdesk.utils.errors import InputError

MAX_PINS = 6


@dataclass(frozen=True)
class PinnedModel:
    """A model and its penalty. It has no data settings, so it is fitted to the current training sets."""

    model: Model = field(default_factory=Model)
    regularization: Regularization = field(default_factory=Regularization)


def pins_from_toml(sections: object) -> tuple[PinnedModel, ...]:
    if not isinstance(sections, list) or len(sections) > MAX_PINS:
        raise InputError(f"pins must be a list of at most {MAX_PINS} models.", "pins")
    pins = []
    for section in sections:
        validate_keys(require_section(section, "A pin"), ("model", "regularization"), "a pin")
        experiment = experiment_from_toml(section, Path())
        pins.append(PinnedModel(experiment.model, experiment.regularization))
    return tuple(pins)


def pins_to_toml(pins: tuple[PinnedModel, ...]) -> dict[str, Any]:
    """Serialize `pins` under the key `pins`. The result is empty if there are none."""
    sections = tuple({"model": pin.model.as_dict(), "regularization": pin.regularization} for pin in pins)
    return dict(to_toml({"pins": sections}))

"""The immutable description of an experiment: data, model, sweep and validation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from bvdesk.experiment.class_generator import LOSS, ClassGenerator, ProbabilityGenerator
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.table_data import TableData
from bvdesk.utils.errors import InputError, validate_type

MAX_SWEPT_VALUES = 500
AnyGenerator = Generator | ClassGenerator | ProbabilityGenerator

SEED = Parameter(
    "seed",
    "Seed",
    "Fixes the random draws: the same seed always gives the same numbers.",
    default=0,
    limits=(0, 2**63 - 1),
    is_integer=True,
)
REPEATS = Parameter(
    "repeats",
    "Training sets",
    "How many training sets the model is refitted on. More of them give steadier estimates.",
    default=200,
    limits=(2, 100_000),
    grid=(20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000),
    is_integer=True,
)
VISIBLE_FEATURES = Parameter(
    "visible_features",
    "Features seen",
    "The model sees only this many of the features, counted from the first.",
    default=1,
    limits=(1, 2000),
    is_integer=True,
    capacity_sign=1,
)
FOLDS = Parameter(
    "folds",
    "Folds",
    "Cross-validation splits the rows into this many parts, and predicts each part from the others.",
    default=10,
    limits=(2, 100),
    grid=(2, 3, 4, 5, 10, 20),
    is_integer=True,
)
SHUFFLES = Parameter(
    "shuffles",
    "CV repeats",
    "How many times cross-validation is repeated, each time with other folds.",
    default=1,
    limits=(1, 100),
    grid=(1, 2, 3, 5, 10, 20),
    is_integer=True,
)


@dataclass(frozen=True, init=False)
class Model:
    """A family and any of its parameters: `Model("polynomial", degree=5)`."""

    family: str
    visible_features: int | None
    values: tuple[tuple[str, float], ...]

    def __init__(
        self, /, family: str = "polynomial", visible_features: int | None = None, **values: float
    ) -> None:
        if visible_features is not None:
            visible_features = int(VISIBLE_FEATURES.validate_value(visible_features))
        object.__setattr__(self, "family", family)
        object.__setattr__(self, "visible_features", visible_features)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    def as_dict(self) -> Mapping[str, Any]:
        """Return the keyword arguments that construct an equal model."""
        return {"family": self.family, "visible_features": self.visible_features, **dict(self.values)}


@dataclass(frozen=True)
class Sweep:
    parameter: str | None = None  # default: the family's capacity parameter
    values: tuple[float, ...] | None = None  # default: the parameter's grid

    def __post_init__(self) -> None:
        validate_type(self.parameter, str | None, "parameter", "a name")
        if self.values is not None:
            validate_type(self.values, Iterable, "values", "a list of numbers")
            object.__setattr__(self, "values", tuple(self.values))
            if not 1 <= len(self.values) <= MAX_SWEPT_VALUES:
                raise InputError(f"A sweep needs 1 to {MAX_SWEPT_VALUES} values.", "values")


@dataclass(frozen=True)
class Validation:
    folds: int | None = None  # default: 10, or 5 for ordered rows
    shuffles: int = 1
    leave_one_out: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "shuffles", SHUFFLES.validate_value(self.shuffles))
        if self.folds is not None:
            object.__setattr__(self, "folds", FOLDS.validate_value(self.folds))


_SECTION_TYPES = {"model": Model, "regularization": Regularization, "sweep": Sweep, "validation": Validation}


@dataclass(frozen=True)
class Experiment:
    seed: int = 0
    repeats: int = int(REPEATS.default)
    data: AnyGenerator | TableData = field(default_factory=Generator)
    model: Model = field(default_factory=Model)
    regularization: Regularization = field(default_factory=Regularization)
    sweep: Sweep = field(default_factory=Sweep)
    validation: Validation = field(default_factory=Validation)
    loss: str | None = None  # classification only; default: 0–1 loss

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", SEED.validate_value(self.seed))
        object.__setattr__(self, "repeats", REPEATS.validate_value(self.repeats))
        validate_type(self.data, AnyGenerator | TableData, "data", "a generator or a TableData")
        for name, section_type in _SECTION_TYPES.items():
            validate_type(getattr(self, name), section_type, name, f"a {section_type.__name__}")
        if self.loss is not None:
            LOSS.validate_value(self.loss)

    @property
    def table_data(self) -> TableData | None:
        """`data` if it names a table, and None if it is generated."""
        return self.data if isinstance(self.data, TableData) else None

    def changed(self, **changes: Any) -> Experiment:
        """Return a copy with settings of any section replaced by name: `changed(degree=9)`."""
        experiment = replace(self, **_pop_section_changes(changes, self))
        sections = {
            name: replace(section, **section_changes)
            for name in ("data", "regularization", "validation")
            if (section_changes := _pop_section_changes(changes, section := getattr(experiment, name)))
        }
        model = experiment.model
        if changes.get("family", model.family) != model.family:
            model = Model(changes["family"], model.visible_features)
        return replace(experiment, model=Model(**{**model.as_dict(), **changes}), **sections)


def _pop_section_changes(changes: dict[str, Any], section: Any) -> dict[str, Any]:
    """Remove from `changes`, and return, the entries that are fields of the dataclass `section`."""
    names = (section_field.name for section_field in fields(section))
    return {name: changes.pop(name) for name in names if name in changes}


# With random inputs, a few outlier fits would dominate the variance and hide the U-shaped error curve.
OPENING_EXAMPLE = Experiment(data=Generator(inputs="stratified", size=40, noise=0.5), model=Model(degree=3))
TABLE_MODEL = Model(degree=1, interactions=1)  # for a newly opened table

"""Random Fourier features a·cos(ω·x + φ), whose minimum-norm fit shows double descent.

With several inputs, frequencies are Cauchy and amplitudes equal, so the model converges to the kernel
exp(−γ‖x − x′‖), whose interpolant is stable between points. With one input, such features are numerically
collinear, and rounding would determine the error peak. There, frequency increases and amplitude decreases
with the unit index.

Every set uses the same features, so variance comes from the training data alone.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.basis_family import BasisFamily
from bvdesk.models.basis_script import TransformerSource
from bvdesk.models.family import DataShape, Family, Hyperparameters
from bvdesk.models.solvers.blocks import split_into_blocks
from bvdesk.models.solvers.least_squares import LeastSquaresSystem
from bvdesk.models.solvers.reproducible import compute_cosine
from bvdesk.utils.array_types import Floats

UNITS = Parameter(
    "units",
    "Units",
    "How many random waves are added up. The error peaks near one wave for each training point, "
    "then falls again.",
    default=10,
    limits=(1, 10_000),
    grid=(1, 2, 3, 5, 7, 10, 14, 20, 25, 30, 40, 50, 70, 100, 140, 200, 300, 500, 1000, 2000),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=1,
)
GAMMA = 4  # γ for one input; divided by the number of inputs
MAX_UNITS_PER_ROW = 12  # the second descent has converged at this ratio
COSINE_ELEMENTS = 16_000  # `compute_cosine` traverses two such arrays many times

SCRIPT_TEMPLATE = """\
def waves(x):
    return np.sqrt(2 / np.sum(heights**2)) * heights * np.cos(x @ frequencies.T + phases)


phases = np.random.default_rng(1).uniform(0, 2 * np.pi, {units})
"""
ONE_INPUT_TEMPLATE = """\
rungs = np.arange(1, {units} + 1) - np.random.default_rng(0).random({units})
frequencies = (rungs + rungs**2 / 10)[:, None]
heights = 1 / np.hypot({sharpness}, frequencies[:, 0])"""
SEVERAL_INPUTS_TEMPLATE = """\
draws = np.random.default_rng(0).standard_normal(({units}, {columns} + 1))
frequencies = {sharpness} / {columns} * draws[:, 1:] / draws[:, :1]  # a ratio of normals is Cauchy
heights = np.ones({units})"""


@lru_cache(maxsize=4)
def _draw_features(unit_count: int, column_count: int) -> tuple[Floats, Floats, Floats]:
    """Return frequencies (units, columns), phases (units, 1) and relative amplitudes (units, 1).

    The result for a smaller `unit_count` is a prefix of the result for a larger one.
    """
    phases = np.random.default_rng(1).uniform(0, 2 * np.pi, (unit_count, 1))
    if column_count == 1:
        jittered_indices = np.arange(1, unit_count + 1)[:, None] - np.random.default_rng(0).random(
            (unit_count, 1)
        )
        frequencies = jittered_indices + jittered_indices**2 / 10
        return frequencies, phases, 1 / np.hypot(GAMMA, frequencies)
    draws = np.random.default_rng(0).standard_normal((unit_count, column_count + 1))
    return GAMMA / column_count * draws[:, 1:] / draws[:, :1], phases, np.ones((unit_count, 1))


class RandomFeaturesFamily(BasisFamily):
    name = "random-features"
    label = "Random features"
    help = (
        "A sum of randomly chosen waves. With very many, it passes through every point yet calms down again."
    )
    classifier_label = "Logistic, random"
    classifier_help = "The log-odds are a sum of randomly chosen waves."
    parameters = (UNITS,)
    penalties = ("none", "ridge")
    flexibility_rank = 6
    search_capacities = (50,)

    def count_terms(self, hyperparameters: Hyperparameters, column_count: int) -> int:
        return int(hyperparameters["units"])

    def write_terms(self, hyperparameters: Hyperparameters, x: Floats, terms: Floats) -> None:
        frequencies, phases, amplitudes = _draw_features(terms.shape[1], x.shape[1])
        amplitudes = amplitudes * np.sqrt(2 / np.sum(amplitudes**2))
        if len(x) > 1:  # broadcasting along a short axis is slow
            amplitudes = amplitudes.repeat(x.shape[2], axis=1)
        turn_weights = np.hstack([frequencies, phases]) / (2 * np.pi)
        inputs = np.concatenate([x, np.ones_like(x[:, :1])], axis=1)
        for set_slice in split_into_blocks(len(x), terms[0].size, max_elements=COSINE_ELEMENTS):
            for unit_slice in split_into_blocks(terms.shape[1], x.shape[2], max_elements=COSINE_ELEMENTS):
                cosines = compute_cosine(turn_weights[unit_slice] @ inputs[set_slice])
                np.multiply(cosines, amplitudes[unit_slice], out=terms[set_slice, unit_slice])

    def get_term_names(self, hyperparameters: Hyperparameters, columns: Sequence[str]) -> list[str]:
        return [f"unit {k + 1}" for k in range(int(hyperparameters["units"]))]

    def get_transformer_source(
        self, hyperparameters: Hyperparameters, column_count: int
    ) -> TransformerSource:
        template = SCRIPT_TEMPLATE + (ONE_INPUT_TEMPLATE if column_count == 1 else SEVERAL_INPUTS_TEMPLATE)
        source = template.format(units=int(hyperparameters["units"]), columns=column_count, sharpness=GAMMA)
        return TransformerSource.from_function("waves", source)

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("strength", "units")

    def get_term_scales(
        self, hyperparameters: Hyperparameters, largest_model: Hyperparameters, shape: DataShape
    ) -> Floats:
        scale = super().get_term_scales(hyperparameters, largest_model, shape)
        if numeric_count := shape.column_count - shape.indicator_count:
            power = np.cumsum(_draw_features(int(largest_model["units"]), numeric_count)[2] ** 2)
            scale[shape.indicator_count :] = np.sqrt(power[-1] / power[int(hyperparameters["units"]) - 1])
        return scale

    def solve(
        self, system: LeastSquaresSystem, models: Sequence[Hyperparameters], shape: DataShape
    ) -> Floats:
        """Return θ for each model. Smaller models rescale a prefix of the largest model's terms."""
        numeric_count = shape.column_count - shape.indicator_count
        is_scale_invariant = models[0].penalty == "none" and not shape.indicator_count
        if is_scale_invariant or not numeric_count or models[0]["units"] == models[-1]["units"]:
            return super().solve(system, models, shape)
        system = system.compress()
        theta = np.zeros((len(system.a), system.b.shape[2], len(models), system.a.shape[2]))
        for index, model in enumerate(models):
            scale = self.get_term_scales(model, models[-1], shape)
            model_theta = super().solve(system.scale_terms(scale), [model], shape)
            theta[:, :, index, : len(scale)] = model_theta[:, :, 0] * scale
        return theta

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if parameter != UNITS:
            return grid
        if shape.class_count and len(grid) > 10:
            # Each value needs a separate fit, so a coarser grid reaches larger models.
            grid = self.limit_grid_by_cost(
                Family.get_grid(self, parameter, hyperparameters, shape)[::2], hyperparameters, shape
            )
        return tuple(value for value in grid if value <= MAX_UNITS_PER_ROW * max(shape.row_count, 10))

"""The penalty in J = mean squared training error + λ·C(θ)."""

from dataclasses import dataclass

from bvdesk.experiment.parameter import ChoiceParameter, Parameter, create_log_grid

PENALTY = ChoiceParameter(
    "penalty",
    "Penalty",
    "A charge on large coefficients, which keeps the fit from chasing noise.",
    {"none": "None", "ridge": "Ridge", "lasso": "Lasso", "elastic-net": "Elastic net"},
)
STRENGTH = Parameter(
    "strength",
    "Strength λ",
    "How much the penalty counts against the training error. A larger λ gives a simpler, steadier fit.",
    default=0.01,
    limits=(1e-12, 1e6),
    grid=create_log_grid(1e-8, 1e2, 4),
    is_logarithmic=True,
    capacity_sign=-1,
)
L1_RATIO = Parameter(
    "l1_ratio",
    "Lasso share ρ",
    "The elastic net's penalty is ρ·‖θ‖₁ + (1 − ρ)·‖θ‖²: 0 is ridge and 1 is lasso.",
    default=0.5,
    limits=(0, 1),
    grid=tuple(step / 10 for step in range(11)),
)


@dataclass(frozen=True)
class Regularization:
    penalty: str = "none"
    strength: float = STRENGTH.default
    l1_ratio: float = L1_RATIO.default

    def __post_init__(self) -> None:
        PENALTY.validate_value(self.penalty)
        STRENGTH.validate_value(self.strength)
        L1_RATIO.validate_value(self.l1_ratio)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters that have an effect under this penalty."""
        return {"none": (), "elastic-net": (STRENGTH, L1_RATIO)}.get(self.penalty, (STRENGTH,))

"""Settings of synthetic classification data, whose true class probabilities are known."""

from dataclasses import dataclass

from bvdesk.experiment.generator import INPUTS, IRRELEVANT, SIZE, validate_domain
from bvdesk.experiment.parameter import ChoiceParameter, Parameter

SHAPE = ChoiceParameter(
    "shape",
    "Pattern",
    "How the classes lie in the plane.",
    {
        "gaussians": "2 Gaussians",
        "three-gaussians": "3 Gaussians",
        "moons": "Moons",
        "circles": "Circles",
        "xor": "XOR",
        "spiral": "Spiral",
    },
)
OVERLAP = Parameter(
    "overlap",
    "Overlap σ",
    "How far points scatter around their class's shape, and so how much the classes overlap.",
    default=0.16,
    limits=(0.01, 2),
    grid=tuple(step / 50 for step in range(1, 21)),
)
LABEL_NOISE = Parameter(
    "label_noise",
    "Label noise",
    "The share of points that are given another class than their own.",
    default=0,
    limits=(0, 0.5),
    grid=tuple(step / 20 for step in range(10)),
)
BALANCE = Parameter(
    "balance",
    "Balance",
    "At 0.5 the classes are equally common. Above it the first is commoner than the others, below it rarer.",
    default=0.5,
    limits=(0.01, 0.99),
    grid=tuple(step / 20 for step in range(1, 20)),
)
LOSS = ChoiceParameter(
    "loss",
    "Loss",
    "0–1 loss counts wrong classes. The Brier score is the squared error of the predicted probabilities. "
    "Log loss is −ln of the probability given to the true class.",
    {"zero-one": "0–1 (error rate)", "brier": "Brier score", "log": "Log loss"},
)


@dataclass(frozen=True)
class ClassGenerator:
    shape: str = "moons"
    size: int = 100
    overlap: float = OVERLAP.default
    label_noise: float = LABEL_NOISE.default
    balance: float = BALANCE.default
    irrelevant: int = 0
    along: str | None = None  # the input on the plot's x axis; default: the first
    across: str | None = None  # the input on the plot's y axis; default: the second

    def __post_init__(self) -> None:
        for parameter in (SHAPE, SIZE, OVERLAP, LABEL_NOISE, BALANCE, IRRELEVANT):
            object.__setattr__(self, parameter.name, parameter.validate_value(getattr(self, parameter.name)))


@dataclass(frozen=True)
class ProbabilityGenerator:
    """Two classes, A and B. `probability` is a formula for P(B | x), in any number of inputs."""

    probability: str = "1/(1 + exp(4*sin(pi*x1) - 8*x2))"
    domain: tuple[float, float] = (-1.0, 1.0)  # of every input
    inputs: str = "random"
    size: int = ClassGenerator.size
    label_noise: float = LABEL_NOISE.default
    irrelevant: int = 0
    along: str | None = None  # the input on the plot's x axis; default: the first
    across: str | None = None  # the input on the plot's y axis; default: the second

    def __post_init__(self) -> None:
        for parameter in (INPUTS, SIZE, LABEL_NOISE, IRRELEVANT):
            object.__setattr__(self, parameter.name, parameter.validate_value(getattr(self, parameter.name)))
        object.__setattr__(self, "domain", validate_domain(self.domain))

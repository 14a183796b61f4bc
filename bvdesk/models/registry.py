"""The model families, in display order."""

from bvdesk.experiment.parameter import ChoiceParameter
from bvdesk.models.boosting import BoostingFamily
from bvdesk.models.family import Family
from bvdesk.models.forest import ForestFamily
from bvdesk.models.fourier import FourierFamily
from bvdesk.models.gaussian_basis import GaussianBasisFamily
from bvdesk.models.histogram_boosting import HistogramBoostingFamily
from bvdesk.models.kernel import KernelFamily
from bvdesk.models.linear import LinearFamily
from bvdesk.models.neighbors import NeighborsFamily
from bvdesk.models.network import NetworkFamily
from bvdesk.models.polynomial import PolynomialFamily
from bvdesk.models.random_features import RandomFeaturesFamily
from bvdesk.models.spline import SplineFamily
from bvdesk.models.svm import SvmFamily
from bvdesk.models.tree import DecisionTreeFamily

_ALL: tuple[Family, ...] = (
    PolynomialFamily(),
    LinearFamily(),
    SplineFamily(),
    GaussianBasisFamily(),
    FourierFamily(),
    RandomFeaturesFamily(),
    KernelFamily(),
    SvmFamily(),
    NeighborsFamily(),
    DecisionTreeFamily(),
    ForestFamily(),
    BoostingFamily(),
    HistogramBoostingFamily(),
    NetworkFamily(),
)

FAMILIES = {family.name: family for family in _ALL}
FAMILY = ChoiceParameter(
    "family",
    "Family",
    "The kind of model that is fitted to each training set.",
    {name: family.label for name, family in FAMILIES.items()},
)

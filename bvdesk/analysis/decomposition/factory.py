"""Selection of the estimator for a plan's data source and loss."""

from collections.abc import Sequence

from bvdesk.analysis.decomposition.classification import (
    ClassificationMonteCarlo,
    ClassificationPairs,
    MajorityVotePairs,
)
from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.decomposition.full_size import FullSizeClassification, FullSizeRegression
from bvdesk.analysis.decomposition.monte_carlo import RegressionMonteCarlo
from bvdesk.analysis.decomposition.regression_pairs import RegressionPairs
from bvdesk.analysis.loss import CentralPrediction, ClassificationLoss
from bvdesk.analysis.noise_estimation import NoiseEstimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import ReferenceFit


def create_decomposer(subplan: Plan, fits: Sequence[ReferenceFit], noise: NoiseEstimate | None) -> Decomposer:
    """Return the estimator for one of `Plan.split_by_dataset`, whose fits to all rows are `fits`.

    `noise` applies to a regression table.
    """
    source, loss = subplan.source, subplan.loss
    if not isinstance(loss, ClassificationLoss):
        if subplan.is_full_size:
            return FullSizeRegression(subplan, fits, noise)
        function = source.true_function
        return (
            RegressionPairs(subplan, noise) if function is None else RegressionMonteCarlo(subplan, function)
        )
    if source.sampler is not None:
        return ClassificationMonteCarlo(subplan, source.sampler, loss)
    if subplan.is_full_size:
        return FullSizeClassification(subplan, fits, loss)
    if loss.central_prediction is CentralPrediction.MAJORITY_VOTE:
        return MajorityVotePairs(subplan, loss)
    return ClassificationPairs(subplan, loss)

"""The terms of a model's cross-validation error at a table's full size, and the bounds that follow."""

from bvdesk.analysis.decomposition.error_terms import (
    ModelTerms,
    get_max_split_count,
    has_closed_form,
    is_least_squares,
    split_by_closed_form,
    split_by_variance,
)
from bvdesk.analysis.decomposition.overlapping_pairs import OverlappingPairs, get_split_indices
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.reference_fit import fit_reference_set

__all__ = ["ModelTerms", "estimate_model_terms", "get_min_bias", "get_noise_bound"]


def estimate_model_terms(plan: Plan, error: Estimate) -> ModelTerms:
    """Return the terms of `error`, the cross-validation error of the current model of the table `plan`."""
    (plan,) = plan.without_sweep().split_by_dataset()
    if is_least_squares(plan) and has_closed_form(plan, fit := fit_reference_set(plan)[0]):
        return split_by_closed_form(plan.loss, error, fit.train_error)
    pairs = OverlappingPairs(plan, uses_small_sets=True)
    indices = get_split_indices(plan, range(plan.experiment.repeats))
    batch_size = get_max_split_count(plan)
    for start in indices[::batch_size]:
        pairs.add_splits(indices[start : start + batch_size])
    return split_by_variance(plan.loss, error, pairs.estimate_variances()[0])


def get_noise_bound(best_terms: ModelTerms) -> Estimate:
    """Return an upper bound on the noise, given the terms of the model with the lowest error.

    Bias² is not negative, so the noise is at most any model's error less its variance.
    """
    return best_terms.bias_plus_noise


def get_min_bias(terms: ModelTerms, best_terms: ModelTerms) -> Estimate:
    """Return a lower bound on the bias² of the model with `terms`, on the features of the best model."""
    return (terms.bias_plus_noise - get_noise_bound(best_terms)).clip()

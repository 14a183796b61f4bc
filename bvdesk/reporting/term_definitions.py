"""One-sentence definitions of the terms in the equation."""

from bvdesk.analysis.loss import CentralPrediction, Loss

_DEFINITIONS = {
    "error": "The expected error on new data, averaged over training sets.",
    "bias2": "How far the average fit lies from the truth. It is large if the model is too simple.",
    "bias2_plus_noise": "The error of the average fit. In a table, its bias cannot be told from the noise.",
    "variance": "How much the fit changes from one training set to the next.",
    "net_variance": (
        "What single fits add to the error of their majority vote. It is negative where straying helps."
    ),
    "noise": "The irreducible error: the scatter in the data, which no model can predict.",
}
_DEFINITIONS |= {"bias": _DEFINITIONS["bias2"], "bias_plus_noise": _DEFINITIONS["bias2_plus_noise"]}
_MAJORITY_VOTE_DEFINITIONS = {
    "bias": "What the majority vote of the fits adds to the least possible error.",
    "bias_plus_noise": "The error of the majority vote of the fits, which includes the irreducible error.",
    "noise": "The irreducible error, or Bayes error: the classes overlap, so no model can get under it.",
}


def get_term_definition(name: str, loss: Loss) -> str:
    """Return the definition of `name`, which is "error" or a key of `SweepPoint.terms`, under `loss`."""
    is_vote = loss.central_prediction is CentralPrediction.MAJORITY_VOTE
    return (_DEFINITIONS | _MAJORITY_VOTE_DEFINITIONS if is_vote else _DEFINITIONS)[name]

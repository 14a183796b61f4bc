"""Linear regression: one coefficient for each input."""

from bvdesk.experiment.experiment import Model
from bvdesk.models.family import Hyperparameters
from bvdesk.models.monomials import MonomialFamily


class LinearFamily(MonomialFamily):
    name = "linear"
    label = "Linear regression"
    help = "A straight line, or with several features a flat plane."
    classifier_label = "Logistic regression"
    classifier_help = "A straight boundary: the log-odds rise evenly with each feature."
    parameters = ()
    flexibility_rank = 0
    is_searched_first = True
    special_case_of = Model("polynomial", degree=1)

    def get_degree(self, hyperparameters: Hyperparameters) -> int:
        return 1

    def get_transformer_source(self, hyperparameters: Hyperparameters, column_count: int) -> None:
        return None

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("strength",)

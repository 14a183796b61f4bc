"""Generation of scikit-learn source for basis families."""

from dataclasses import dataclass, replace

from bvdesk.models.family import DataShape, Hyperparameters
from bvdesk.models.logistic_path import UNPENALIZED_L2
from bvdesk.models.solvers.penalty import get_penalty_weights
from bvdesk.models.solvers.ridge import MAX_QR_CONDITION, RANK_TOLERANCE


@dataclass(frozen=True)
class TransformerSource:
    """The source of a transformer that expands the numeric columns into terms."""

    expression: str
    imports: tuple[str, ...] = ()
    definitions: str = ""

    @classmethod
    def from_function(cls, name: str, definitions: str) -> TransformerSource:
        imports = ("import numpy as np", "from sklearn.preprocessing import FunctionTransformer")
        return cls(f"FunctionTransformer({name})", imports, definitions)


NO_TERMS = TransformerSource('"drop"')
WHITEN = TransformerSource(
    "Whiten()",
    ("import numpy as np", "from sklearn.base import BaseEstimator, TransformerMixin"),
    f'''\
class Whiten(TransformerMixin, BaseEstimator):
    """Uncorrelated terms of variance 1, so that the slight penalty holds none back more than another."""

    def fit(self, x, y=None):
        self.mean_ = np.mean(x, axis=0)
        _, s, vt = np.linalg.svd(x - self.mean_, full_matrices=False)
        s[s <= {1 / MAX_QR_CONDITION:g} * np.linalg.norm(x)] = np.inf  # rounding noise
        self.mixtures_ = vt.T * np.sqrt(len(x)) / s
        return self

    def transform(self, x):
        return (x - self.mean_) @ self.mixtures_''',
)


def generate_basis_script(
    transformer: TransformerSource | None, hyperparameters: Hyperparameters, shape: DataShape
) -> str:
    """Return source that sets `model`. `transformer` is None if the terms are the columns."""
    if transformer == NO_TERMS and not shape.indicator_count:
        name = f"Dummy{shape.estimator_suffix}"
        description = "the classes' shares" if shape.class_count else "the mean of y"
        return f"from sklearn.dummy import {name}\n\nmodel = {name}()  # {description}\n"
    name, arguments = (_format_classifier if shape.class_count else _format_regressor)(
        hyperparameters, shape.row_count
    )
    imports, model = [f"from sklearn.linear_model import {name}"], f"{name}({arguments})"
    stages, numeric_count = [], shape.column_count - shape.indicator_count
    if transformer and numeric_count:
        if shape.indicator_count:
            imports.append("from sklearn.compose import make_column_transformer")
            transformer_arguments = (
                f'({transformer.expression}, slice(0, {numeric_count})), remainder="passthrough"'
            )
            transformer = replace(transformer, expression=f"make_column_transformer({transformer_arguments})")
        stages.append(transformer)
    if shape.class_count and hyperparameters.penalty == "none":
        stages.append(WHITEN)
    if stages:
        imports.append("from sklearn.pipeline import make_pipeline")
        imports += {line for stage in stages for line in stage.imports}
        lines = "".join(f"    {stage.expression},\n" for stage in stages)
        model = f"make_pipeline(\n{lines}    {model},\n)"
    definitions = "".join(f"\n{stage.definitions}\n\n" for stage in stages if stage.definitions)
    definitions += definitions and "\n"
    header = "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))
    return f"{header}\n\n{definitions}model = {model}\n"


def _format_classifier(hyperparameters: Hyperparameters, row_count: int) -> tuple[str, str]:
    """Return the estimator's class name and the source of its arguments."""
    (l1,), (l2,) = get_penalty_weights([hyperparameters])
    if hyperparameters.penalty == "none":  # "newton-cholesky" fails when probabilities saturate
        arguments = f'alpha={row_count} * {2 * UNPENALIZED_L2:g}, solver="newton-cg", tol=1e-12, max_iter=500'
        return "LogisticRegression", arguments
    # The default solver stops far from the minimum unless the penalty is strong.
    solver = 'solver="newton-cholesky", tol=1e-10'
    if l1:
        solver = (
            f'l1_ratio={l1 / (l1 + 2 * l2):.12g}, solver="saga", tol=1e-7, max_iter=10_000, random_state=0'
        )
    return "LogisticRegression", f"alpha={row_count} * {l1 + 2 * l2:.12g}, {solver}"


def _format_regressor(hyperparameters: Hyperparameters, row_count: int) -> tuple[str, str]:
    """Return the estimator's class name and the source of its arguments."""
    (l1,), (l2,) = get_penalty_weights([hyperparameters])
    solver_arguments = "tol=1e-8, max_iter=10_000"
    if l1 and l2:
        return (
            "ElasticNet",
            f"alpha={l1 / 2 + l2:.12g}, l1_ratio={l1 / (l1 + 2 * l2):.12g}, {solver_arguments}",
        )
    if l1:
        return "Lasso", f"alpha={l1 / 2:.12g}, {solver_arguments}"
    if l2:
        # The default solver squares the condition number, which is too inaccurate for a weak penalty.
        return "Ridge", f"alpha={row_count} * {l2:.12g}" + (', solver="svd"' if l2 < 1e-8 else "")
    return "LinearRegression", f"tol={RANK_TOLERANCE}"

"""The figures of the gallery. A test checks each caption against its numbers."""

from collections.abc import Iterable
from typing import Any

from bvdesk.experiment.class_generator import ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.parameter import create_log_grid
from bvdesk.experiment.regularization import Regularization
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.scene import Scene
from bvdesk.teaching.gallery import GalleryFigure

_BISHOP = "Bishop, Pattern Recognition and Machine Learning"
_ESL = "The Elements of Statistical Learning"
_ISLR = "An Introduction to Statistical Learning"


def _create_scene(
    title: str,
    experiment: Experiment,
    plots: Iterable[str] = (),
    view_name: str | None = None,
    hidden: Iterable[str] = (),
    **options: Any,
) -> Scene:
    display_options = DisplayOptions(hidden_layers=frozenset(hidden), **options)
    return Scene(
        title, experiment, display_options=display_options, visible_plots=tuple(plots), view_name=view_name
    )


def _create_polynomial_experiment(data: Generator, degree: int, max_degree: int) -> Experiment:
    return Experiment(
        data=data, model=Model(degree=degree), sweep=Sweep("degree", tuple(range(1, max_degree + 1)))
    )


_THREE_FITS = GalleryFigure(
    "three-fits",
    "A line, a quadratic and a wild curve",
    "Each orange curve is fitted to another sample. Lines all miss the bend of the dashed truth: bias. "
    "Degree 9 passes closest to its points, but swings from sample to sample: variance. The quadratic "
    "predicts best.",
    (
        _create_scene(
            "Three fits",
            _create_polynomial_experiment(Generator("4*x - 2.5*x^2", (0, 1), "stratified", 12, 0.15), 2, 9),
            view_name="trio",
            panel_parameter="degree",
            panel_values=(1, 2, 9),
        ),
    ),
)
_CAPACITY = GalleryFigure(
    "capacity",
    "Capacity against error",
    "Training error only falls as capacity grows. Test error falls while the model underfits, and rises "
    "again as the gap between the two opens.",
    (
        _create_scene(
            "Capacity",
            _create_polynomial_experiment(
                Generator("2*exp(x)*sin(2.5*x)", inputs="stratified", size=30, noise=0.7), 10, 12
            ),
            ["errors"],
            hidden=["current"],
        ),
    ),
)
_TRADEOFF = GalleryFigure(
    "tradeoff",
    "The bias–variance tradeoff",
    "With fewer neighbours, bias² falls and variance rises. The error is their sum plus the noise, and is "
    "lowest in between.",
    (
        _create_scene(
            "Tradeoff",
            Experiment(
                data=Generator("2.5*sin(pi*x)", inputs="stratified", size=40, noise=0.5),
                model=Model("neighbors", k=4),
                sweep=Sweep("k", (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16)),
            ),
            ["decomposition"],
            hidden=["current"],
            show_term_lines=True,
        ),
    ),
)
_THREE_SETTINGS = GalleryFigure(
    "three-settings",
    "The best flexibility depends on the truth",
    "Variance grows alike in all three, but bias² takes longer to fall where the truth bends more. So the "
    "best degree is low, middling or high.",
    tuple(
        _create_scene(
            title,
            _create_polynomial_experiment(
                Generator(function, inputs="stratified", size=50, noise=1), degree, 15
            ),
            ["fits", "decomposition"],
            hidden=["cloud", "spread", "mean", "current"],
            show_term_lines=True,
        )
        for title, function, degree in (
            ("Nearly linear", "2*x + 0.2*x^2", 1),
            ("Curved", "2*x + 2*sin(3*x + 1)", 4),
            ("Wiggly", "2*x + 1.8*sin(7*x)", 7),
        )
    ),
    _ISLR,
)
_RIDGE_EXPERIMENT = Experiment(
    data=Generator("sin(2*pi*x)", (0, 1), "stratified", 25, 0.4),
    model=Model("gaussian-basis", bases=24),
    regularization=Regularization("ridge", 0.01),
    sweep=Sweep("strength", create_log_grid(1e-5, 1, 4)),
)
_REGULARIZATION_PANELS = GalleryFigure(
    "regularization-panels",
    "Regularization, fit by fit",
    "With a large λ the fits agree, but their average misses the truth. With a small λ they scatter, but "
    "their average is right.",
    (
        _create_scene(
            "Panels",
            _RIDGE_EXPERIMENT,
            view_name="multiples",
            panel_parameter="strength",
            panel_values=(1, 0.1, 1e-3),
        ),
    ),
    _BISHOP,
)
_REGULARIZATION_CURVES = GalleryFigure(
    "regularization-curves",
    "Regularization trades variance for bias",
    "As λ shrinks, bias² falls and variance rises. Test error runs above their sum by the noise, and is "
    "lowest at a λ in between.",
    (
        _create_scene(
            "Curves",
            _RIDGE_EXPERIMENT.changed(strength=0.1),
            ["decomposition"],
            hidden=["current"],
            show_term_lines=True,
        ),
    ),
    _BISHOP,
)
_NEIGHBORS_AND_LINEAR = GalleryFigure(
    "neighbours-and-linear",
    "Neighbours and linear models",
    "Averaging fewer neighbours lowers bias² but raises variance steeply. A linear model's bias² falls "
    "until it sees all five relevant features; the other features only add variance.",
    tuple(
        _create_scene(title, experiment, ["decomposition"], hidden=["current", "noise"], show_term_lines=True)
        for title, experiment in (
            (
                "Nearest neighbours",
                Experiment(
                    data=Generator("x1 > 0", size=50, noise=0, irrelevant=10),
                    model=Model("neighbors", k=6),
                    sweep=Sweep("k", (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40)),
                ),
            ),
            (
                "Linear model",
                Experiment(
                    data=Generator("x1 + x2 + x3 + x4 + x5 > 0", size=50, noise=0, irrelevant=10),
                    model=Model("linear", visible_features=5),
                    sweep=Sweep("visible_features", tuple(range(1, 16))),
                ),
            ),
        )
    ),
    _ESL,
)
_WAVY_CLASSES = ProbabilityGenerator("1/(1 + exp(3*sin(4*x1) - 5*x2))", size=200)
_BOUNDARIES = GalleryFigure(
    "boundaries",
    "Three decision boundaries",
    "A line cannot follow the true boundary. One neighbour gets every training point right, but follows the "
    "noise. Fifteen neighbours make the fewest mistakes on new points.",
    tuple(
        _create_scene(
            title,
            Experiment(repeats=50, data=_WAVY_CLASSES, model=model, sweep=sweep),
            ["fits"],
            hidden=["cloud", "mean", "wrong"],
        )
        for title, model, sweep in (
            ("Linear", Model("linear"), Sweep()),
            ("15 neighbours", Model("neighbors", k=15), Sweep("k", (1, 5, 15, 61))),
            ("1 neighbour", Model("neighbors", k=1), Sweep("k", (1, 5, 15, 61))),
        )
    ),
    _ESL,
)
_BAGGING = GalleryFigure(
    "bagging",
    "Bagging a tree",
    "A full-grown tree has almost no bias and much variance. Averaging 30 trees, each grown on a resample, "
    "halves the variance and leaves the bias small.",
    tuple(
        _create_scene(
            title,
            Experiment(data=Generator("x + cos(5*x)", size=50, noise=0.4), model=model, sweep=sweep),
            ["fits"],
            "along-x",
            hidden=["spread"],
        )
        for title, model, sweep in (
            ("One tree", Model("tree", depth=30), Sweep("depth", (1, 2, 4, 8, 30))),
            ("30 bagged trees", Model("forest", trees=30), Sweep("trees", (1, 3, 10, 30))),
        )
    ),
)
_LEARNING_CURVES = GalleryFigure(
    "learning-curves",
    "Learning curves",
    "With high bias, training and test error meet early, at a level that more data hardly lowers. With high "
    "variance, a wide gap closes as data is added.",
    tuple(
        _create_scene(
            title,
            Experiment(
                data=Generator("sin(pi*x)", inputs="stratified", size=14, noise=0.4),
                model=Model(degree=degree),
                sweep=Sweep("size", (12, 14, 16, 20, 25, 30, 40, 60, 100, 150, 200)),
            ),
            ["errors"],
            hidden=["current", "best"],
        )
        for title, degree in (("High bias", 1), ("High variance", 6))
    ),
)
_DOUBLE_DESCENT = GalleryFigure(
    "double-descent",
    "Double descent",
    "Test error falls, peaks where the model can just fit all 20 points, and falls again while training "
    "error stays at zero.",
    (
        _create_scene(
            "Double descent",
            Experiment(
                data=Generator("sin(pi*x)", inputs="stratified", size=20, noise=0.3),
                model=Model("random-features", units=200),
                sweep=Sweep(
                    "units", (1, 2, 3, 4, 5, 7, 10, 12, 14, 16, 17, 19, 22, 25, 30, 40, 50, 70, 100, 200)
                ),
            ),
            ["errors"],
            hidden=["current", "gap", "zones"],
        ),
    ),
)
_DARTS_EXPERIMENT = _create_polynomial_experiment(
    Generator("sin(pi*x)", inputs="stratified", size=20, noise=0.5), 1, 9
)
_DARTBOARD = GalleryFigure(
    "dartboard",
    "Each fit throws one dart",
    "A dart is one fit's error at two inputs. The cluster's offset from the centre is bias, and its spread "
    "is variance. With a higher degree it moves to the centre, but spreads.",
    (_create_scene("Dartboard", _DARTS_EXPERIMENT, view_name="dartboard"),),
)
_FOUR_DARTBOARDS = GalleryFigure(
    "four-dartboards",
    "Bias and variance on four dartboards",
    "Each dart is one fit of a real model. Bias is how far the darts land from the centre on average, and "
    "variance is how widely they scatter.",
    (_create_scene("Four dartboards", _DARTS_EXPERIMENT.changed(degree=3), view_name="four-dartboards"),),
)

# By topic, in the order of the menu.
FIGURE_GROUPS = {
    "The idea": (_THREE_FITS, _DARTBOARD, _FOUR_DARTBOARDS, _TRADEOFF),
    "Capacity": (_CAPACITY, _THREE_SETTINGS, _NEIGHBORS_AND_LINEAR, _BOUNDARIES, _DOUBLE_DESCENT),
    "Remedies": (_REGULARIZATION_PANELS, _REGULARIZATION_CURVES, _BAGGING, _LEARNING_CURVES),
}
FIGURES = {figure.name: figure for group in FIGURE_GROUPS.values() for figure in group}

"""A ranking of models as text and as JSON, and the return value of `compare`."""

from dataclasses import dataclass
from typing import Any

from bvdesk.analysis.ranking import RankedModel, Ranking
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.utils.number_formatting import format_number


def get_model_settings(model: RankedModel) -> dict[str, Any]:
    """Return the tuned settings by their names in an experiment file."""
    settings: dict[str, Any] = dict(model.experiment.model.values)
    if (regularization := model.experiment.regularization).penalty != "none":
        settings |= {"penalty": regularization.penalty, "strength": regularization.strength}
    return settings


def format_model_settings(model: RankedModel) -> list[str]:
    """Return the tuned settings with the labels of their controls, such as ["degree 2", "ridge λ 0.01"]."""
    family, values = model.family, dict(model.experiment.model.values)
    parts = [
        f"{_get_setting_label(parameter)} {parameter.format_value(values[parameter.name])}"
        for parameter in family.parameters
        if parameter.name in values
    ]
    parts += [_get_setting_label(switch) for switch in family.category_parameters if values.get(switch.name)]
    if (regularization := model.experiment.regularization).penalty != "none":
        parts.append(f"{regularization.penalty} λ {STRENGTH.format_value(regularization.strength)}")
    return parts


def _get_setting_label(parameter: Parameter) -> str:
    """Return the label for use within a sentence, or the name if that is a symbol such as k."""
    return parameter.name if len(parameter.name) == 1 else parameter.label[0].lower() + parameter.label[1:]


def format_ranked_model(ranking: Ranking, model: RankedModel) -> str:
    """Return a name such as "Polynomial, degree 2, ridge λ 0.01"."""
    parts = [model.family.get_label(bool(ranking.loss.class_count)), *format_model_settings(model)]
    if model.row_count < ranking.row_count:
        parts.append(f"on {model.row_count:,} rows")
    return ", ".join(parts)


def format_recommendation(ranking: Ranking) -> str:
    """Return the recommended model, and its expected error beside that of the baseline."""
    loss = ranking.loss
    expected, baseline = (
        format_number(loss.compute_score(error.value)) for error in (ranking.expected_error, ranking.baseline)
    )
    return (
        f"Recommended: {format_ranked_model(ranking, ranking.recommended)}. "
        f"Expected {loss.score_labels[0]} on new rows: {expected}, against {baseline} for predicting "
        f"{loss.baseline_label}."
    )


def format_ranking_notes(ranking: Ranking) -> list[str]:
    """Return sentences on eliminated families, unused columns and the noise."""
    loss, notes = ranking.loss, []
    if labels := [family.get_label(bool(loss.class_count)) for family in ranking.eliminated_families]:
        notes.append(f"Dropped early, as behind on the first folds: {'; '.join(labels)}.")
    if ranking.all_features_error:
        score = format_number(loss.compute_score(ranking.all_features_error.value))
        notes.append(
            f"With the unused columns as well ({len(ranking.unused_features):,} of them), "
            f"the {loss.score_labels[0]} is {score}."
        )
    if ranking.noise_bound:
        notes.append(f"With these features, the noise is at most {format_number(ranking.noise_bound.value)}.")
    return notes


def create_ranking_rows(ranking: Ranking) -> list[list[str]]:
    """Return the cells of a header row, and of a row for each model."""
    loss, term_names = ranking.loss, list(ranking.models[0].terms or ())
    score_label = loss.score_labels[0]
    rows = [["", score_label, "CV error", "± SE", *(TERM_LABELS[name] for name in term_names), "model"]]
    for model in ranking.models:
        values = [loss.compute_score(model.error.value), model.error.value, model.error.standard_error]
        terms = [format_number(model.terms[name].value) if model.terms else "" for name in term_names]
        mark = "*" if model is ranking.recommended else "=" if model.is_tied else ""
        rows.append([mark, *map(format_number, values), *terms, format_ranked_model(ranking, model)])
    if loss.class_count:  # the score is the error itself
        rows = [row[:2] + row[3:] for row in rows]
    return rows


def format_ranking_table(ranking: Ranking) -> list[str]:
    """Return `create_ranking_rows` as aligned lines."""
    rows = create_ranking_rows(ranking)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([*map(str.rjust, row[:-1], widths[:-1], strict=True), row[-1]]) for row in rows]


def serialize_ranking(ranking: Ranking) -> dict[str, Any]:
    """Return `ranking` as built-in types."""
    models = [_serialize_model(model) for model in ranking.models]
    result = {
        "models": models,
        "recommended": models[ranking.recommended_index] | {"expected_error": ranking.expected_error.value},
        "baseline_error": ranking.baseline.value,
        "loss": ranking.loss.name,
        "rows": ranking.row_count,
        "folds": ranking.fold_count,
        "dropped": [family.name for family in ranking.eliminated_families],
        "unused_features": list(ranking.unused_features),
    }
    estimates = {"all_features_error": ranking.all_features_error, "noise_bound": ranking.noise_bound}
    return result | {key: estimate.value for key, estimate in estimates.items() if estimate}


def _serialize_model(model: RankedModel) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "family": model.family.name,
        "settings": get_model_settings(model),
        "cv_error": model.error.value,
        "standard_error": model.error.standard_error,
        "tied": bool(model.is_tied),
        "rows": model.row_count,
    }
    if model.terms:
        entry["terms"] = {name: term.value for name, term in model.terms.items()}
    return entry


@dataclass(frozen=True, eq=False, repr=False)
class RankingReport:
    """A complete comparison. `print` shows it as text, and `as_dict` returns its JSON form."""

    ranking: Ranking
    cautions: tuple[str, ...] = ()

    @property
    def recommended_experiment(self) -> Experiment:
        return self.ranking.recommended.experiment

    @property
    def notes(self) -> list[str]:
        return [*format_ranking_notes(self.ranking), *self.cautions]

    @property
    def legend(self) -> str:
        ranking = self.ranking
        return (
            f"* recommended, = tied with the best. {ranking.fold_count} folds of {ranking.row_count:,} rows."
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the report as built-in types."""
        return serialize_ranking(self.ranking) | {"notes": self.notes}

    def __repr__(self) -> str:
        """Return the text report. Notebooks display `repr`, and `str` falls back to it."""
        ranking = self.ranking
        return "\n".join(
            [format_recommendation(ranking), "", *format_ranking_table(ranking), self.legend, "", *self.notes]
        ).rstrip()

"""The notes and cautions that accompany a result, as whole sentences."""

from collections.abc import Sequence

from bvdesk.analysis.metrics import find_minority_class
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.data.default_settings import find_row_question
from bvdesk.data.row_usage import HoldoutUsage, RowUsage
from bvdesk.data.table_source import LoadedTables
from bvdesk.reporting.method_notes import format_method_notes
from bvdesk.tables.column_selection import ExclusionReason, find_excluded_columns, list_usable_features
from bvdesk.tables.diagnostics import find_near_copies
from bvdesk.tables.table import Table

MAX_LISTED_VALUES = 4
MIN_COUNTED_COLUMNS = 50  # in a narrower table, the list of features shows what is unused

# By `is_imputed` and `is_level`: the clause for one column, and that for many.
_MISSING_VALUE_CLAUSES = {
    (False, False): ("{column_name} is missing in {count:,}", "values are missing in {names}"),
    (True, False): ("{column_name} is filled with the mean in {count:,}", "the mean fills gaps in {names}"),
    (True, True): (
        "{column_name} has the category “(missing)” in {count:,}",
        "“(missing)” is a category of {names}",
    ),
}
_EXCLUSION_CLAUSES = {
    ExclusionReason.IDENTIFIER: "{names} (ID)",
    ExclusionReason.TEXT: "{names} (free text)",
    ExclusionReason.NEAR_COPY: "{names} (nearly a copy of {target})",
    ExclusionReason.NO_VARIANCE: "{names} (constant or empty)",
    ExclusionReason.OUT_OF_RANGE: "{names} (numbers too large to fit)",
    ExclusionReason.AMBIGUOUS: "{names} (ambiguous until its question is answered)",
}
# By whether the test table has unseen classes, and whether it is sampled.
_TEST_TABLE_NOTES = {
    (False, False): "Test file {file_name}: {complete_count:,} of {row_count:,} rows are complete.",
    (False, True): (
        "Test file {file_name}: {complete_count:,} of {row_count:,} rows are complete, "
        "of which a sample of {sample_size:,} is used."
    ),
    (True, False): (
        "Test file {file_name}: {complete_count:,} of {row_count:,} rows are complete, "
        "{unseen_class_count:,} of them in a class that the model has never seen."
    ),
    (True, True): (
        "Test file {file_name}: {complete_count:,} of {row_count:,} rows are complete, "
        "{unseen_class_count:,} of them in a class that the model has never seen, "
        "of which a sample of {sample_size:,} is used."
    ),
}


def format_result_notes(plan: Plan, result: SweepResult, has_curves: bool = True) -> list[str]:
    """Return the sentences to show beside `result`, which was computed for `plan`.

    Without `has_curves`, omit those that explain the fitted curves.
    """
    return [
        *format_source_notes(plan),
        *format_method_notes(plan, result.noise_assumption, has_curves),
        *_format_sweep_notes(plan, result),
    ]


def format_source_notes(plan: Plan) -> list[str]:
    """Return the sentences that state which rows of the plan's tables are used."""
    if (usage := plan.source.row_usage) is None:
        return []
    notes = [_format_row_usage(usage)]
    if usage.sample_size:
        notes.append(f"Fitting uses a random sample of {usage.sample_size:,} of these rows.")
    if (data := plan.experiment.table_data) and data.rows == "grouped":
        notes.append(
            f"Rows with the same {data.rows_by} stay on one side of every split."
            if data.rows_by
            else "Duplicate rows stay on one side of every split."
        )
    if plan.has_log_target:
        notes.append(
            f"The model is fitted to the logarithm of {plan.source.target.name}, "
            "and rescaled to keep its mean. Predictions and errors are in the original units."
        )
    if usage.test_table:
        notes.append(_format_holdout_usage(usage.test_table))
    return notes


def format_reading_notes(plan: Plan, table: Table) -> list[str]:
    """Return the reader's notes on `table`, without ambiguities in columns that `plan` does not fit."""
    variables = plan.source.target, *plan.source.features
    notes = table.get_notes_for_columns([variable.name for variable in variables])
    return [*notes, *format_column_notes(plan, table)]


def format_column_notes(plan: Plan, table: Table) -> list[str]:
    """Return the sentences on an imbalanced target, and on the columns of `table` that are left out."""
    return [*_format_imbalance_notes(plan), *_format_exclusion_notes(plan, table)]


def _format_imbalance_notes(plan: Plan) -> list[str]:
    labels, y = plan.source.target.labels, plan.dataset.y
    if not labels or (index := find_minority_class(y)) is None:
        return []
    share = (y == index).mean()
    return [f"The classes are imbalanced: {labels[index]} has {share:.1%} of the rows, so check its recall."]


def _format_exclusion_notes(plan: Plan, table: Table) -> list[str]:
    """Return the sentence on the columns that are left out, unless the user picked a few."""
    data, target = plan.experiment.table_data, plan.source.target.name
    if data is None:
        return []
    usable_names = set(list_usable_features(table, target)) - {data.rows_by}
    if unused_names := usable_names - set(data.features):
        note = f"{len(unused_names):,} of the {len(usable_names):,} usable columns are not features."
        return [note] if len(usable_names) >= MIN_COUNTED_COLUMNS else []
    exclusions = find_excluded_columns(table, target)
    clauses = []
    for reason, template in _EXCLUSION_CLAUSES.items():
        if names := [name for name in exclusions if exclusions[name] is reason and name not in data.features]:
            clauses.append(template.format(names=_format_names(names), target=target))
    return [f"Left out of the features: {'; '.join(clauses)}."] if clauses else []


def format_leakage_cautions(plan: Plan, table: Table) -> list[str]:
    """Return a warning for each feature of `plan` that is nearly a copy of its target in `table`."""
    target, features = plan.source.target.name, tuple(feature.name for feature in plan.source.features)
    return [
        f"{name} is nearly a copy of {target}. Leave it out, unless it is known before {target} is."
        for name in find_near_copies(table, target, features)
    ]


def format_cautions(plan: Plan, tables: LoadedTables | None) -> tuple[str, ...]:
    """Return warnings of target leakage and row dependence, which make a table's error too optimistic."""
    table_data = plan.experiment.table_data
    if tables is None or table_data is None:
        return ()
    cautions = format_leakage_cautions(plan, tables.main)
    if dependence := find_row_question(table_data, tables.main):
        advice = (
            f'Choose under “Rows are”, or set rows = "{dependence.rows}" and '
            f'rows_by = "{dependence.column}", or rows = "independent", in the experiment\'s [data].'
            if dependence.column
            else f'Choose under “Rows are”, or set rows = "{dependence.rows}", '
            'or rows = "independent", in the experiment\'s [data].'
        )
        cautions.append(
            "The rows may not be independent, and shuffling them would then understate the error. "
            f"{dependence.reason} {advice}"
        )
    return tuple(cautions)


def _format_row_usage(usage: RowUsage) -> str:
    causes = [f"you excluded {usage.excluded_count:,}"] if usage.excluded_count else []
    for (is_imputed, is_level), (template, summary_template) in _MISSING_VALUE_CLAUSES.items():
        entries = [
            missing
            for missing in usage.missing_values
            if (missing.is_imputed, missing.is_level) == (is_imputed, is_level)
        ]
        if len(entries) > MAX_LISTED_VALUES:
            entries.sort(key=lambda missing: -missing.count)
            causes.append(
                summary_template.format(names=_format_names([entry.column_name for entry in entries]))
            )
        else:
            causes += [template.format_map(vars(missing)) for missing in entries]
    if not causes:
        return f"{usage.usable_count:,} of {usage.row_count:,} rows used."
    return f"{usage.usable_count:,} of {usage.row_count:,} rows used: {'; '.join(causes)}."


def _format_names(names: Sequence[str]) -> str:
    if len(names) <= MAX_LISTED_VALUES + 1:
        return ", ".join(names)
    return f"{', '.join(names[:MAX_LISTED_VALUES])} and {len(names) - MAX_LISTED_VALUES:,} more"


def _format_holdout_usage(usage: HoldoutUsage) -> str:
    template = _TEST_TABLE_NOTES[usage.unseen_class_count > 0, usage.sample_size is not None]
    return " ".join([template.format_map(vars(usage)), *usage.reader_notes])


def _format_sweep_notes(plan: Plan, result: SweepResult) -> list[str]:
    notes = []
    if points := [point for point in result.sweep_points if not point.is_converged]:
        notes.append(
            f"The estimate has not settled at {_format_values(plan, points)}: "
            "a few training sets give most of the error."
        )
    if points := [point for point in result.sweep_points if point.has_negative_variance]:
        notes.append(
            f"Net variance is negative at {_format_values(plan, points)}: "
            "where most fits choose the wrong class, one that strays from them can be right."
        )
    if plan.loss.uses_probabilities and not plan.family.has_calibrated_probabilities:
        notes.append(
            f"An SVM's probabilities are not calibrated, so its {plan.loss.score_labels[0]} is rough."
        )
    if result.is_cross_validated and (points := [point for point in result.sweep_points if point.cv is None]):
        notes.append(
            f"There is no cross-validation at {_format_values(plan, points)}: "
            "a fold has too few rows for that model."
        )
    return notes


def _format_values(plan: Plan, points: Sequence[SweepPoint]) -> str:
    """Return the swept values of `points` as a list or, if there are many, as a range."""
    values = [plan.parameter.format_value(point.value) for point in points]
    name = plan.parameter.label[0].lower() + plan.parameter.label[1:]
    if len(values) > MAX_LISTED_VALUES:
        return f"{len(values)} values of {name}, from {values[0]} to {values[-1]}"
    return f"{name} = {', '.join(values)}"

"""Given malformed input, each parser returns a valid result or raises InputError."""

import contextlib
import copy
import math
import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.strategies import sampled_from

from bvdesk import Experiment, InputError
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import create_plan
from bvdesk.data.formula import FUNCTIONS, parse_formula
from bvdesk.experiment.experiment_file import experiment_to_toml
from bvdesk.project.lesson_toml import lesson_to_toml
from bvdesk.project.project_file import load_project
from bvdesk.reporting.script import generate_script
from bvdesk.tables.reader import read_bytes
from bvdesk.teaching.expression import parse_expression
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson, validate_lesson
from bvdesk.teaching.quantities import QUANTITIES, QuantityReader
from bvdesk.teaching.step_settings import SETTING_TYPES, apply_step_settings
from tests.robustness.workbooks import create_ods, create_xlsx

more_examples = settings(max_examples=settings().max_examples * 3)

LITERALS = ["0", "1", "2", "0.5", "1e308", "1e999", "1e-320", "9" * 400, "1j", "True", "'a'", "None"]
edge_case_values = sampled_from(
    [
        *(0, -1, 1, 2, 2**63 - 1, 0.5, 1e308, -1e308, 5e-324, math.inf, math.nan, True),
        *("", " ", "x", "\0", "/", "size", "tree", "grouped", "{{", "{{1/0}}", "x" * 5000),
        *([], [[]], [0, 1e-320], [1, "a"], [math.nan], [-1e308, 1e308], [["a", "b"]], [{}], {}, {"a": 1}),
        tomllib.loads("a = 2020-01-01")["a"],
    ]
)


@pytest.fixture
def allow_input_error():
    """A context manager for one example. The test fails if all examples are rejected, or if none is."""
    outcomes = set()

    @contextlib.contextmanager
    def record_outcome():
        try:
            yield
        except InputError:
            outcomes.add("rejected")
        else:
            outcomes.add("accepted")

    yield record_outcome
    assert outcomes == {"accepted", "rejected"}


def expressions(names, functions, keywords=("",)):
    operators = sampled_from(["+", "-", "*", "/", "^", "%", "<", ">=", "==", " and ", ",", " ", "."])
    return st.recursive(
        sampled_from(names) | sampled_from(LITERALS),
        lambda inner: (
            st.builds("({}{}{})".format, inner, operators, inner)
            | st.builds("{}({}{})".format, sampled_from(functions), sampled_from(keywords), inner)
            | st.builds("{}({})".format, sampled_from(["-", "not ", "*", ""]), inner)
        ),
        max_leaves=5,
    )


@more_examples
@given(expressions(["x", "x2", "x100", "x0", "pi", "y"], list(FUNCTIONS)) | st.text(max_size=20))
def test_formula_is_finite_or_rejected(allow_input_error, text):
    with allow_input_error():
        formula = parse_formula(text, (-1.0, 1.0))
        assert np.isfinite(formula(np.full((3, formula.input_count), 0.3))).all()
        compile(generate_script(create_plan(Experiment().changed(function=text, degree=1))), "script", "exec")


@more_examples
@given(
    expressions(
        [*QUANTITIES, "degree", "k", "seed"],
        ["abs", "min", "near", "lowest", "rises", "variance", "best"],
        ["", "", "degree=", "noise=", "family=", "values=", "function=", "**"],
    )
    | st.text(max_size=20)
)
def test_lesson_expression_is_finite_or_rejected(allow_input_error, text):
    reader = QuantityReader(apply_step_settings(Experiment(), {"repeats": 2, "values": (1, 3)}), Evaluator())
    with allow_input_error():
        value = parse_expression(text).evaluate_quantity(reader)
        assert isinstance(value, str) or math.isfinite(value)


def iterate_sections(document):
    yield document
    for item in document.values():
        for child in item if isinstance(item, list) else [item]:
            if isinstance(child, dict):
                yield from iterate_sections(child)


def corrupt_toml(document, draw):
    """Return `document` as TOML, with up to two keys removed or set to an edge-case value."""
    document = copy.deepcopy(document)
    for _ in range(draw(sampled_from([0, 1, 1, 1, 1, 2, 2, 2, 2]))):
        section = draw(sampled_from(list(iterate_sections(document))))
        key = draw(
            sampled_from([*section, "set"])
            | sampled_from([*SETTING_TYPES, "reading", "content", "test_table"])
        )
        section[key] = copy.deepcopy(draw(edge_case_values))
        if draw(st.integers(0, 9)) == 9:
            del section[key]
    return tomli_w.dumps(document)


BASE_SETTINGS = [{}, {"shape": "moons"}, {"sample": "penguins"}, {"family": "tree", "values": (1, 2)}]


@more_examples
@given(base_settings=sampled_from(BASE_SETTINGS), data=st.data())
def test_corrupted_experiment_is_planned_or_rejected(allow_input_error, base_settings, data, tmp_path):
    document = experiment_to_toml(apply_step_settings(Experiment(), base_settings), tmp_path)
    if "sample" in base_settings:
        document["data"]["reading"] = {"decimal": "."}
    (path := tmp_path / "corrupted.bvdesk").write_text(corrupt_toml(document, data.draw), "utf-8")
    with allow_input_error():
        assert create_plan(load_project(path).experiment).values


@given(lesson_path=sampled_from(list_built_in_lessons()), is_in_project=st.booleans(), data=st.data())
def test_corrupted_lesson_is_loaded_or_rejected(
    allow_input_error, lesson_path, is_in_project, data, tmp_path
):
    document = lesson_to_toml(load_lesson(lesson_path), Path())
    document["step"] = [data.draw(sampled_from(document["step"]))]
    if is_in_project:
        document = {"notebook": {"lesson": document, "step": 1, "responses": [{"step": 1, "answer": "a"}]}}
    (path := tmp_path / "corrupted").write_text(corrupt_toml(document, data.draw), "utf-8")
    with allow_input_error():
        has_progress = is_in_project and "notebook" in path.read_text("utf-8")
        loaded_lesson = load_project(path).notebook.lesson if has_progress else load_lesson(path)
        validate_lesson(loaded_lesson)
        assert loaded_lesson.steps


TABLE_CONTENTS = {
    "xlsx": create_xlsx("B1", "B2", "B3"),
    "ods": create_ods((3, 1, 2)),
    "csv": 'day;price;kind\n01.02.2024;"£1,5";a\n13.02.2024;£2,25;b\nTotal;£3,75;\n'.encode("cp1252"),
    "utf-16": "x\ty (m)\n1\t2.5\n2\tNA\n3\t1e3\n".encode("utf-16"),
}


@more_examples
@pytest.mark.parametrize("file_format", TABLE_CONTENTS)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 2), st.binary(max_size=2)), max_size=3))
def test_corrupted_table_is_read_or_rejected(allow_input_error, file_format, edits):
    content = bytearray(TABLE_CONTENTS[file_format])
    for position, length, replacement in edits:
        start = position % len(content)
        content[start : start + (len(replacement) if length else 0) + length // 2] = replacement
    with allow_input_error():
        table = read_bytes(bytes(content), "table")
        assert all(len(column.values) == table.row_count > 0 for column in table.columns)

"""The examples of the documentation."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn import ensemble, linear_model, neighbors, pipeline, preprocessing, tree

import bvdesk
from bvdesk.parallel.offloading import use_cores

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page_name):
    """Return the text of the page, and the variables that its examples define."""
    text, variables = (DOCS / page_name).read_text(encoding="utf-8"), {}
    with use_cores(1):
        for source in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M):
            exec(source, variables)
    return text, variables


def test_the_python_page_s_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("decompose", "run", "compare"):  # for speed; an example's own `repeats` still applies
        monkeypatch.setattr(bvdesk, name, partial(getattr(bvdesk, name), repeats=2))
    _, variables = run_examples("python.md")
    assert "At max_depth = None: Overfitting" in capsys.readouterr().out
    assert variables["fast"].as_dict()["values"] == [2, 30]
    assert bvdesk.load("diabetes.bvdesk").model == bvdesk.Model("tree", depth=2)


def test_the_mlxtend_page_s_table_is_what_its_examples_compute():
    text, variables = run_examples("mlxtend.md")
    terms = {name: value for name, (value,) in variables["terms"].items()}
    assert "| mlxtend | {loss:.2f} | {bias:.2f} | {variance:.2f} | in bias² |".format_map(variables) in text
    assert (
        "| bvdesk | {:.2f} | {bias2:.2f} | {variance:.2f} | {noise:.2f} |".format(
            sum(terms.values()), **terms
        )
        in text
    )
    # The nearest row of a bootstrap sample is the k-th nearest with probability (1 − 1/e) / e^(k − 1).
    assert variables["variance"] == pytest.approx(1 - np.tanh(0.5), rel=0.2)
    assert terms["variance"] == pytest.approx(1, rel=0.2)


def test_the_fast_path_of_each_deterministic_estimator_gives_its_predictions(regression_data):
    modules = (bvdesk, ensemble, linear_model, neighbors, pipeline, preprocessing, tree)
    names = {name: getattr(module, name) for module in modules for name in module.__all__}
    rows = re.findall(
        r"^\| `(.+?)` \| `(Model\(.+?)` \|", (DOCS / "python.md").read_text(encoding="utf-8"), re.M
    )
    rows = [row for row in rows if not re.search("Forest|alpha", row[0])]
    assert len(rows) == 5
    x, y = regression_data
    for estimator_source, model_source in rows:
        expected = eval(estimator_source, names).fit(x, y).predict(x)
        report = bvdesk.decompose(eval(model_source, names), x, y, repeats=2, progress=False)
        assert report.predict(x) == pytest.approx(expected), model_source

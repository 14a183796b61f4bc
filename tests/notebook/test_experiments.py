import base64
import re
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import bvdesk
from bvdesk import Experiment, Generator, InputError, Model, Sweep, TableData
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import create_plan
from bvdesk.notebook import figure, reports
from bvdesk.notebook.sources import open_source
from bvdesk.project.project_file import load_project

QUICK = {"repeats": 2, "n_jobs": 1, "progress": False}


def open_plan(source, target=None, features=(), **settings):
    return open_source(source, target, features, settings, None).plan


@pytest.fixture
def report(houses):
    return bvdesk.decompose(Model("linear"), houses[["area", "region"]], houses.price, **QUICK)


def test_frames_and_arrays_give_the_dataset_of_the_same_csv_file(houses, tmp_path):
    houses.to_csv(path := tmp_path / "houses.csv", index=False)
    expected = open_plan(path, "price", ["area", "region"]).dataset
    for source, target in [
        (houses, "price"),
        (houses, None),
        (pl.DataFrame(houses.to_dict("list")), "price"),
        (houses[["area", "region"]], houses.price),
        (houses.to_numpy(), -1),
        (houses.to_numpy()[:, :2], houses.price.to_numpy()),
    ]:
        dataset = open_plan(source, target, [0, 1]).dataset
        np.testing.assert_array_equal(dataset.x, expected.x)
        np.testing.assert_array_equal(dataset.y, expected.y)


def test_keywords_override_the_settings(houses):
    plan = open_plan(houses, "price", [0], family="tree", parameter="depth", values=np.arange(1, 3))
    assert (plan.family.name, plan.values, plan.dataset.column_names) == ("tree", (1, 2), ("area",))
    assert open_plan(Generator(), noise=0.1).experiment == Experiment(data=Generator(noise=0.1))


def test_run_and_compare_take_a_frame_and_their_reports_predict_and_save(houses, tmp_path):
    houses = houses[:12]
    report = bvdesk.run(houses, target="price", features="area", values=[1], **QUICK)
    assert report.predict(houses) == pytest.approx(
        np.polyval(np.polyfit(houses.area, houses.price, 1), houses.area)
    )
    ranking = bvdesk.compare(pl.DataFrame(houses.to_dict("list")), target="price", **QUICK)
    assert ranking.predict(houses) == pytest.approx(houses.price, abs=5)
    frame, models = ranking.to_frame(), ranking.as_dict()["models"]
    assert frame["cv_error"].to_list() == [model["cv_error"] for model in models]
    assert frame.filter("recommended")["family"].item() == ranking.recommended_experiment.model.family
    assert ranking._repr_html_().count("<tr") == 1 + len(models)
    ranking.save(tmp_path / "best.bvdesk")
    assert bvdesk.load(tmp_path / "best.bvdesk") == ranking.recommended_experiment


def test_predict_matches_columns_by_name_or_position(report, houses):
    x = np.column_stack([houses.area, houses.region == "north"])
    expected = LinearRegression().fit(x, houses.price).predict(x[:3])
    rows = houses[:3]
    for data in (rows[["region", "area"]], rows, rows.to_numpy(), rows.to_numpy()[:, :2].tolist()):
        assert report.predict(data) == pytest.approx(expected)
    assert np.isnan(report.predict({"area": [None], "region": ["north"]})).all()
    with pytest.raises(InputError, match="lacks the feature 'region'"):
        report.predict(rows[["area"]])
    with pytest.raises(InputError, match=r"holds (text|category) values, not number"):
        report.predict({"area": ["large"], "region": ["north"]})


@pytest.mark.parametrize("classes", [(False, True), (3, 7), ("no", "yes")])
def test_predicted_classes_are_the_target_s_own_values(classes):
    x, y = np.arange(20.0), pd.Series(np.repeat(classes, 10))
    predictions = bvdesk.decompose(Model("tree"), x, y, **QUICK).predict([0, 19]).tolist()
    assert list(map(repr, predictions)) == list(map(repr, classes))


@pytest.mark.parametrize("model", [Model("linear"), LinearRegression()])
def test_a_model_of_a_generator_predicts_in_its_domain(model):
    report = bvdesk.decompose(model, Generator("2*x", domain=(10, 30), noise=0), **QUICK)
    assert report.predict([[10], [25]]) == pytest.approx([20, 50])


def test_a_saved_file_holds_the_frame_and_gives_the_same_numbers(report, tmp_path):
    report.save(str(tmp_path / "houses.bvdesk"))
    plan = create_plan(load_project(tmp_path / "houses.bvdesk").experiment)
    (point,) = Evaluator().evaluate_plan(plan).sweep_points
    assert [point.variance.value] == report.as_dict()["terms"]["variance"]
    with pytest.raises(InputError, match=r"must end in \.bvdesk"):
        report.save(tmp_path / "houses.csv")


def test_saving_an_estimator_s_report_is_refused(tmp_path):
    with pytest.raises(InputError, match="never names code"):
        bvdesk.decompose(LinearRegression(), Generator(), **QUICK).save(tmp_path / "model.bvdesk")
    assert not list(tmp_path.iterdir())


def test_to_frame_has_a_row_for_each_value_and_uses_whichever_library_is_installed(monkeypatch):
    report = bvdesk.decompose(Model(), Generator(), param_name="noise", param_range=[0.5, 0.1], **QUICK)
    frame = report.to_frame()
    assert frame[["noise (swept)", "noise"]].to_numpy() == pytest.approx(np.array([[0.5, 0.25], [0.1, 0.01]]))
    assert frame.standard_error_variance.tolist() == report.as_dict()["standard_error"]["variance"]
    monkeypatch.setattr(reports, "find_spec", lambda name: name == "polars")
    assert isinstance(report.to_frame(), pl.DataFrame)
    with pytest.raises(InputError, match="needs pandas"):
        report.to_frame("pandas")


def test_a_notebook_shows_a_figure_and_a_table_in_which_names_stay_text(houses):
    x = houses[["area"]].rename(columns={"area": "<b>area"})
    html = bvdesk.decompose(
        LinearRegression(), x, houses.price, "positive", [True, False], **QUICK
    )._repr_html_()
    png = base64.b64decode(re.search(r'base64,([^"]+)', html)[1])
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">I", png[16:20])[0] >= 960
    assert re.findall(r"<tr[^>]*><t[hd]>(\w+)", html) == ["positive", "True", "False"]
    assert "&lt;b&gt;area" in html


def test_the_table_is_shown_even_if_the_figure_fails(report, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("Traceback\nImportError: libEGL.so.1")

    monkeypatch.setattr(figure, "render_figure", fail)
    assert re.search(r"cannot be drawn: ImportError: libEGL.*<table", report._repr_html_(), re.S)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: bvdesk.run(3), "not int"),
        (lambda frame: bvdesk.compare(None), "not NoneType"),
        (lambda frame: bvdesk.run(frame.lazy()), "not LazyFrame"),
        (lambda frame: bvdesk.run(frame, target="cost"), "no column 'cost'"),
        (lambda frame: bvdesk.run(frame, target=2.5), "target must be"),
        (lambda frame: bvdesk.run(frame, target=9), "position below 3"),
        (lambda frame: bvdesk.run(frame, target=[1, 2]), "target has 2 values"),
        (lambda frame: bvdesk.run(frame, features=[None]), "features must hold"),
        (lambda frame: bvdesk.run(frame, famly="tree"), "Did you mean 'family'"),
        (lambda frame: bvdesk.run(frame, family=LinearRegression()), "family must be"),
        (lambda frame: bvdesk.run(frame, remedies="no"), "remedies must be True or False"),
        (lambda frame: bvdesk.compare(frame, terms=["bias2"]), "terms must be True or False"),
        (lambda frame: bvdesk.run(frame, values=3), "values must be"),
        (lambda frame: bvdesk.run(frame, rows="grouped", rows_by=["region"]), "rows_by must be"),
        (lambda frame: bvdesk.run(frame, excluded=["area"]), "excluded must be row numbers"),
        (lambda frame: bvdesk.run("cars.csv", target=0), "target must be a column name"),
        (lambda frame: Experiment(data=frame), "data must be"),
        (lambda frame: Experiment(model="tree"), "model must be a Model"),
        (lambda frame: TableData(frame), "pass a DataFrame to run"),
        (lambda frame: Sweep(["depth"]), "parameter must be"),
        (lambda frame: Generator(np.sin), "function must be a formula"),
        (lambda frame: Generator(domain=5), "domain must be two numbers"),
        (lambda frame: bvdesk.read_table(frame), "path must be"),
    ],
)
def test_a_wrong_argument_raises_input_error(houses, call, message):
    with pytest.raises(InputError, match=message):
        call(pl.DataFrame(houses.to_dict("list")))

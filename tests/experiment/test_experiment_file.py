import pytest
import tomli_w

from bvdesk import Experiment, Generator, InputError, Model, Reading, Sweep, TableData, Validation, load
from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment_file import experiment_to_toml


def load_from_text(directory, text, encoding="utf-8"):
    path = directory / "a.bvdesk"
    path.write_text(text, encoding=encoding)
    return load(path)


def test_omitted_keys_take_defaults(tmp_path):
    assert load_from_text(tmp_path, "") == Experiment()


def test_a_byte_order_mark_and_an_exponent_are_accepted(tmp_path):
    assert load_from_text(tmp_path, "repeats = 1e3", "utf-8-sig").repeats == 1000


def test_column_overrides_may_be_written_as_a_table(tmp_path):
    experiment = load_from_text(
        tmp_path, '[data]\ntable = "t.csv"\n[data.reading.kinds]\norigin = "category"'
    )
    assert experiment.data.reading.kinds == (("origin", "category"),)


def test_every_setting_survives_a_round_trip(tmp_path):
    reading = Reading("cp1252", ";", ",", 0, "Sheet", False, (("a", "category"),), (("b", -9999),))
    table = TableData(
        str(tmp_path / "sub" / "t.csv"), "y", ("a", "ü"), 9, "grouped", "id", "impute", (3, 5),
        str(tmp_path / "u.csv"), 1000, "ü", reading,
    )  # fmt: skip
    pasted = TableData("Pasted", content=b"x\ty\n1\t\xff")
    generator = Generator("x1*x2", (0.1, 1e9), "grid", 7, 0, "heavy-tailed", 2, "x2")
    base = Experiment(2**63 - 1, 17, model=Model("tree", 1, depth=4), validation=Validation(3, 2, True))
    for data in (table, pasted, generator):
        experiment = base.changed(data=data, penalty="lasso", strength=1e-7, sweep=Sweep("depth", (3, 1)))
        assert load_from_text(tmp_path, tomli_w.dumps(experiment_to_toml(experiment, tmp_path))) == experiment


def test_a_table_path_is_relative_to_the_file(tmp_path):
    assert load_from_text(tmp_path, '[data]\ntable = "t.csv"').data.table == str(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeat = 3", "'repeat'.*Did you mean 'repeats'"),
        ("[modle]", "'modle'"),
        ("[data]\nsigma = 1", "'sigma' in \\[data\\]"),
        ('[data]\ntable = "t.csv"\nnoise = 1', "'noise'"),
        ('[data]\ntarget = "y"', "needs the key 'table'"),
        ("[model]\ndepth = 3", "'depth'.*'polynomial'"),
        ("[model]\nself = 3", "'self'"),
        ('[model]\nfamily = "magic"', "family must be one of"),
        ("[model]\ndegree = 31", "degree must be between 0 and 30"),
        ("[model]\ndegree = nan", "degree"),
        ('[model]\ndegree = "3"', "degree must be a number"),
        ("[model]\ndegree = 31\n[sweep]\nvalues = [1]", "degree must be between"),
        ("[regularization]\nlambda = 1", "'lambda'"),
        ('[model]\nfamily = "tree"\n[regularization]\npenalty = "ridge"', "penalty must be"),
        ('[sweep]\nparameter = "strength"', "Choose a penalty"),
        ("[sweep]\nvalues = [1, 2.5]", "degree must be a whole number"),
        ("[sweep]\nvalues = 3", "values must be a list"),
        ("[data]\ndomain = [0]", "domain must be a list of 2"),
        ("seed = " + "9" * 400, "seed"),
        ("data = 3", "section"),
        ("format = 99", "format 99"),
        ("seed = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nested more than 32 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_an_invalid_file_raises_an_error_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        create_plan(load_from_text(tmp_path, text))

"""The breakdowns and log loss as `bvdesk run` prints them."""

import json

import numpy as np
import pytest

from bvdesk.cli import main

FOREST = 'repeats = 6\n[model]\nfamily = "forest"\ntrees = 2\n[sweep]\nvalues = [3, 1, 2]'


@pytest.fixture
def run_experiment(tmp_path, capsys):
    """A function that runs the text of an experiment file, and returns the exit status and the output."""

    def run_text(text, *flags):
        (tmp_path / "a.bvdesk").write_text(text)
        return main(["run", str(tmp_path / "a.bvdesk"), *flags]), capsys.readouterr()

    return run_text


def test_json_lists_follow_the_file_s_values_and_add_up_to_the_terms(run_experiment):
    report = json.loads(run_experiment(FOREST, "--json", "--variance-sources", "--diversity")[1].out)
    sources, ensemble, terms = (
        {name: np.array(values) for name, values in report[key].items()}
        for key in ("variance_sources", "ensemble", "terms")
    )
    assert list(sources) == ["sampling", "label_noise", "algorithm"]
    np.testing.assert_allclose(sum(sources.values()), terms["variance"])
    np.testing.assert_allclose(
        ensemble["member_bias2"] + ensemble["member_variance"] - ensemble["diversity"],
        terms["bias2"] + terms["variance"],
    )
    assert (ensemble["diversity"] > 0).tolist() == [True, False, True]
    assert all(report["standard_error"][name][0] > 0 for name in sources | ensemble)


def test_text_has_a_table_of_only_the_requested_breakdown(run_experiment):
    _, output = run_experiment("repeats = 6\n[sweep]\nvalues = [1, 3]", "--variance-sources")
    lines = output.out.splitlines()
    header, first_row = lines[lines.index("Sources of variance, ± one standard error") + 1 :][:2]
    assert header.split() == ["degree", "sampling", "label_noise", "algorithm"]
    assert first_row.count("±") == 2
    assert "diversity" not in output.out


def test_diversity_of_a_single_model_is_an_input_error(run_experiment):
    status, output = run_experiment("", "--diversity")
    assert status == 2
    assert "averages its members" in output.err


def test_log_loss_has_its_terms_and_states_its_minimum_probability(run_experiment):
    text = 'loss = "log"\nrepeats = 4\n[data]\nprobability = "x > 0"\n[model]\nfamily = "linear"'
    report = json.loads(run_experiment(f"{text}\n[sweep]\nvalues = [20]", "--json")[1].out)
    assert list(report["terms"]) == ["bias", "variance", "noise"]
    assert any("below 0.001" in note for note in report["notes"])

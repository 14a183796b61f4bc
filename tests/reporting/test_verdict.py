from dataclasses import replace

import pytest

from bvdesk import ClassGenerator
from bvdesk.analysis.verdict import BestModel, Diagnosis, Verdict, VerdictReason
from bvdesk.reporting.verdict import format_verdict_headline, format_verdict_reason
from tests.analysis.builders import create_synthetic_plan


@pytest.fixture(scope="module")
def best_model():
    plan = create_synthetic_plan()
    return BestModel(plan.family, plan.parameter, 5, 0.125, 0.5, plan.loss, 3, cv_row_count=None)


@pytest.mark.parametrize("cv_row_count", [None, 1200])
def test_each_reason_has_a_distinct_sentence(best_model, cv_row_count):
    best_model = replace(best_model, cv_row_count=cv_row_count)
    texts = {
        format_verdict_reason(Verdict(Diagnosis.UNKNOWN, reason, best_model)) for reason in VerdictReason
    }
    assert len(texts) == len(VerdictReason)


@pytest.mark.parametrize(
    ("cv_row_count", "expected"),
    [
        (None, "The model is too rigid. Polynomial degree = 5 would cut the error to 0.125."),
        (1200, "The model is too rigid. Polynomial degree = 5 would cut the RMSE from 0.500 to 0.354."),
    ],
)
def test_reason_names_the_best_model_and_its_error(best_model, cv_row_count, expected):
    verdict = Verdict(
        Diagnosis.UNDER, VerdictReason.TOO_RIGID, replace(best_model, cv_row_count=cv_row_count), 0.25
    )
    assert format_verdict_reason(verdict) == expected


def test_headline_names_the_baseline_of_the_task(best_model):
    classifier = replace(best_model, loss=create_synthetic_plan(data=ClassGenerator()).loss)
    headlines = [
        format_verdict_headline(Verdict(Diagnosis.USELESS, VerdictReason.NO_GAIN, model))
        for model in (best_model, classifier)
    ]
    assert headlines == ["No better than the mean", "No better than guessing"]

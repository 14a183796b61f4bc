import subprocess
import sys

import pytest

import bvdesk

DOCUMENTED_NAMES = {
    *("run", "compare", "load", "read_table", "merge_returned", "InputError", "Experiment", "Model", "Sweep"),
    *("Validation", "Generator", "ClassGenerator", "TableData", "Reading", "Regularization", "decompose"),
    "ProbabilityGenerator",
}


def test_the_package_exports_every_documented_name():
    assert {getattr(bvdesk, name).__name__ for name in bvdesk.__all__} == DOCUMENTED_NAMES


def test_an_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="Experimnt"):
        _ = bvdesk.Experimnt


def test_importing_the_package_does_not_import_numpy():
    """The command line has to limit NumPy's threads before NumPy loads."""
    subprocess.run(
        [sys.executable, "-c", "import sys, bvdesk; assert 'numpy' not in sys.modules"], check=True
    )

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

OLDEST_CPU = {"NPY_DISABLE_CPU_FEATURES": "X86_V3", "OPENBLAS_CORETYPE": "Nehalem"}


def run_predictions(output_path, environment):
    command = [sys.executable, "-m", "tests.models.tied_predictions", output_path]
    subprocess.run(command, env=os.environ | environment, cwd=Path(__file__).parents[2], check=True)
    with np.load(output_path) as arrays:
        return dict(arrays)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="selects x86-64 kernels")
def test_predictions_on_tied_data_do_not_depend_on_the_cpu(tmp_path):
    expected = run_predictions(tmp_path / "native.npz", {})
    actual = run_predictions(tmp_path / "oldest.npz", OLDEST_CPU)
    assert len(expected) == 37
    assert [case for case in expected if not np.allclose(actual[case], expected[case], 0, 1e-12)] == []

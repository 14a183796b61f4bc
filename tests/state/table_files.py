"""Small CSV files for tests of the application state."""

import numpy as np

from bvdesk.experiment.table_data import TableData

ROWS = np.random.default_rng(0).normal(size=(80, 3)).round(4).tolist()


def write_table(path, rows=ROWS):
    path.write_text("\n".join(["dose,age,response", *(",".join(map(str, row)) for row in rows)]))
    return path


def load_table(state, runtime, path):
    state.update_settings(data=TableData(str(path)), repeats=10)
    runtime.run_until_idle()

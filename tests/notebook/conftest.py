import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def houses():
    """price = 3·area + 50 in the north + noise with σ = 1."""
    rng = np.random.default_rng(0)
    area, region = rng.uniform(100, 200, 60), rng.choice(["north", "south"], 60)
    price = 3 * area + 50 * (region == "north") + rng.normal(size=60)
    return pd.DataFrame({"area": area, "region": region, "price": price}, index=np.arange(60)[::-1] * 2)


@pytest.fixture
def regression_data():
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, (60, 2))
    return x, np.sin(3 * x[:, 0]) + rng.normal(0, 0.3, 60)

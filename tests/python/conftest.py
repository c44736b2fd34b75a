import numpy as np
import pytest


@pytest.fixture
def xyz():
    """A projected cloud."""
    return np.random.default_rng(1).random((3000, 3)) * [20, 20, 2] + [500_000, 5_000_000, 100]

import numpy as np
import pytest
from watching import SITE, Watch


@pytest.fixture
def xyz(in_empty_folder):
    """A projected cloud, also saved as scan.npy."""
    points = np.random.default_rng(1).random((3000, 3)) * [20, 20, 2] + [500_000, 5_000_000, 100]
    np.save("scan.npy", points)
    return points


@pytest.fixture
def watch(in_empty_folder):
    """Makes the folder `site`, and gives a function that starts to watch it."""
    SITE.mkdir()
    started = []

    def start(*options, **settings):
        started.append(Watch(*options, **settings))
        return started[-1]

    yield start
    for server in started:
        server.kill()

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets, which belong to their authors and are not in the project."""
    folder = os.environ.get("SVMSTUDIO_DATA")
    if not folder:
        pytest.skip("SVMSTUDIO_DATA does not name the folder of real data sets")
    return Path(folder)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time of their making, and parallel workers must agree on every id."""
    return argname if isinstance(val, bytes) else None

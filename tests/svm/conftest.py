import pytest

from svmstudio.base.threads import one_blas_thread


@pytest.fixture(autouse=True, scope="module")
def _one_blas_thread():
    """On a busy machine, BLAS's threads spend far longer waiting for each other than working."""
    with one_blas_thread():
        yield

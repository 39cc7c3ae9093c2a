import gc

import pytest


@pytest.fixture(scope="module", autouse=True)
def free_trees_on_this_thread():
    """A caught error can keep a parsed tree alive, and the parser objects to its end on another thread."""
    yield
    gc.collect()

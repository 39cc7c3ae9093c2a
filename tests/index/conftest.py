from contextlib import closing

import pytest

from tests.index.backends import BACK_ENDS, new_collection


@pytest.fixture(params=[*BACK_ENDS, "gateway"])
def collection(request, tmp_path):
    with new_collection(request.param, tmp_path) as collection:
        yield collection


@pytest.fixture
def index(collection):
    with closing(collection.open_index(create=True)) as index:
        yield index

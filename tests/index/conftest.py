from contextlib import closing

import pytest

from searchcrawler.index.elastic.server import Server
from tests.index.backends import BACK_ENDS, new_collection, server_url
from tests.index.gateway import gateway_to
from tests.support.servers import Nginx


@pytest.fixture(params=BACK_ENDS)
def collection(request, tmp_path):
    with new_collection(request.param, tmp_path) as collection:
        yield collection


@pytest.fixture
def index(collection):
    with closing(collection.open_index(create=True)) as index:
        yield index


@pytest.fixture
def name(tmp_path):
    with new_collection("server", tmp_path) as collection:
        yield collection.name


@pytest.fixture
def gateway():
    with gateway_to(server_url()) as gateway:
        yield gateway


@pytest.fixture
def server():
    with closing(Server(server_url())) as server:
        yield server


@pytest.fixture
def nginx(tmp_path):
    nginx = Nginx(tmp_path, server_url())
    yield nginx
    nginx.kill()

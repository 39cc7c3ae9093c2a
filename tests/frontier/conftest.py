import secrets

import pytest

from searchcrawler.frontier.redis import RedisFrontier
from searchcrawler.frontier.sqlite import SqliteFrontier


@pytest.fixture(params=["sqlite", "redis"])
def open_frontier(request, tmp_path):
    """Opens the same store each time."""
    name, opened = f"test{secrets.token_hex(4)}", []
    url = request.getfixturevalue("redis_url") if request.param == "redis" else None

    def open_frontier(create=True, **options):
        where = (RedisFrontier, url, {}) if url else (SqliteFrontier, tmp_path)
        opened.append(where[0](*where[1:], name, create=create, **options))
        return opened[-1]

    yield open_frontier
    for frontier in opened:
        frontier.close()


@pytest.fixture
def frontier(open_frontier):
    """With the worker "a" in a run of the seed 1."""
    frontier = open_frontier()
    frontier.join("a")
    frontier.activate([1])
    return frontier

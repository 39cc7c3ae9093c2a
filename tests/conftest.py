import os
from contextlib import ExitStack, suppress

import pytest

from searchcrawler.errors import SearchcrawlerError
from tests.support.servers import RedisServer
from tests.support.site import Site
from tests.support.user import User

NO_NAMESPACES = "needs Linux with user namespaces, and unshare"  # which CI cannot install


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(pages, **options):
            site = Site(pages, **options)
            stack.callback(site.close)
            return site

        yield serve


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    user.leave()


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server.url
    server.kill()


@pytest.fixture(scope="session")
def search_server_url():
    url = os.environ.get("SEARCHCRAWLER_TEST_SEARCH_URL")
    return url or pytest.skip(
        "needs Elasticsearch or OpenSearch: set SEARCHCRAWLER_TEST_SEARCH_URL to its URL"
    )


def user_on(request, folder, back_ends):
    env = {}
    if back_ends == "servers":
        env["SEARCHQ_REDIS_URL"] = request.getfixturevalue("redis_url")
        env["SEARCHQ_ELASTICSEARCH_URL"] = request.getfixturevalue("search_server_url")
    user = User(folder, **env)
    yield user
    user.leave()
    with suppress(SearchcrawlerError), user.stores() as stores:
        if stores.index:
            stores.index.destroy()


@pytest.fixture
def fleet_user(request, tmp_path):
    """A user with Redis and a search server."""
    yield from user_on(request, tmp_path, "servers")


@pytest.fixture(scope="module", params=["embedded", "servers"])
def any_user(request, tmp_path_factory):
    """One user for all of a module's tests: first with no services, then with both."""
    yield from user_on(request, tmp_path_factory.mktemp("user"), request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if (
        report.skipped
        and os.environ.get("SEARCHCRAWLER_TEST_NO_SKIPS")
        and NO_NAMESPACES not in report.longrepr[2]
    ):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr[2]}"
    return report

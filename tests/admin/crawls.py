"""A crawl that is kept in its last step."""

from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from searchcrawler.admin.status import status_of
from tests.support.user import wait_until


def status(user):
    with user.stores() as stores:
        return status_of(stores)


@contextmanager
def in_last_step(user, site):
    """Every page is stored, and the link pass waits for its lock. The crawl is killed at the end."""
    folder = Path(user.env["SEARCHQ_HOME"], user.env["SEARCHQ_COLLECTION"])
    with FileLock(folder / "link-pass.lock"):
        crawl = user.start_crawl(site.url)
        wait_until(lambda: site.url in crawl.output)
        wait_until(lambda: (now := status(user)).pages == now.urls["indexed"] == len(site.pages))
        wait_until(lambda: not any(worker.leases for worker in status(user).workers))
        yield crawl
        crawl.kill()

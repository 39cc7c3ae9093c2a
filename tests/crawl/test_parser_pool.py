"""A parser that hangs or dies costs one file."""

import asyncio
import signal

import pytest

from searchcrawler.crawl.parser_pool import ParserPool
from searchcrawler.crawl.parser_process import Body

PAGE = Body("https://a.test/", "text/html", b"<p>fine</p>", False)


@pytest.mark.parametrize(
    ("mishap", "words"), [(signal.SIGSTOP, "took more than"), (signal.SIGKILL, "crashed")]
)
def test_the_next_file_is_read_after_a_mishap(mishap, words):
    async def read_twice():
        pool = ParserPool(time_limit=0.5, count=1)
        await pool.warm_up()
        [process] = pool._running
        parsing = asyncio.create_task(pool.parse(PAGE))
        process.send_signal(mishap)
        first = await parsing
        pool._time_limit = 60
        second = await pool.parse(PAGE)
        await pool.close()
        return first, second

    first, second = asyncio.run(read_twice())
    assert first.reason == "broken_file"
    assert words in first.detail
    assert second.document.page.text == "fine"

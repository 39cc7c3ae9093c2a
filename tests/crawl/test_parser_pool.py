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
        readers = ParserPool(time_limit=0.5, count=1)
        await readers.warm_up()
        [process] = readers._running
        reading = asyncio.create_task(readers.read(PAGE))
        process.send_signal(mishap)
        first = await reading
        readers._time_limit = 60
        second = await readers.read(PAGE)
        await readers.close()
        return first, second

    first, second = asyncio.run(read_twice())
    assert first.reason == "broken_file"
    assert words in first.detail
    assert second.document.page.text == "fine"

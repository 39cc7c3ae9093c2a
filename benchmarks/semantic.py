"""The costs of search by meaning, on four documentation sites. Needs nginx.

python -m benchmarks.semantic embed HOME            crawl them into HOME, with and without the switch
python -m benchmarks.semantic query HOME [PAGES]    time queries on 25,000 pages, copied from those
"""

import os
import random
import re
import sys
from itertools import count, islice
from pathlib import Path
from statistics import median
from unittest import mock

from msgspec.structs import replace

from benchmarks.docs_crawl import DEBIAN_DOCS
from benchmarks.harness import BIN, bytes_in, crawl_command, environment, measure, nginx, percentile
from searchcrawler.api import Searcher
from searchcrawler.config.collection import Collection
from searchcrawler.extract.digests import with_digests
from searchcrawler.index.interface import Index
from searchcrawler.utils.batching import batches


def embed(home: Path) -> None:
    with nginx([Path("/usr/share/doc", docs) for docs in DEBIAN_DOCS]) as seeds:
        words, hybrid = (
            measure(crawl_command(seeds, concurrency=16, collection=name, semantic=on), environment(home))
            for name, on in (("words", False), ("docs", True))
        )
    with Searcher.open("docs") as searcher:
        pages = searcher.index.counts().stored
    print(*re.findall(r"Search by meaning.*", hybrid.output))
    print(
        f"{pages:,} pages: {(hybrid.cpu_seconds - words.cpu_seconds) / pages:.2f} CPU s and "
        f"{(bytes_in(home / 'docs') - bytes_in(home / 'words')) / pages:,.0f} bytes a page for embedding; "
        f"{hybrid.own_megabytes:.0f} MB, against {words.own_megabytes:.0f}"
    )


def copy_pages(source: Index, target: Index, size: int) -> None:
    """With their vectors, which would take hours to make. A last line keeps the copies from being duplicates."""
    target.vectors.set_model(source.vectors.model())
    for batch in batches(islice(((n, page) for n in count() for page in source.pages()), size)):
        stored = source.vectors.get([page.url for _, page in batch])
        copies = [
            with_digests(
                replace(page, url=page.url.replace("127.0.0.1", f"{n}.example"), text=f"{page.text}\n{n}")
            )
            for n, page in batch
        ]
        target.put(copies)
        target.vectors.put(
            {
                copy.url: replace(stored[page.url], digest=copy.digest)
                for copy, (_, page) in zip(copies, batch, strict=True)
            }
        )
    target.publish()


def queries(index: Index, number: int = 300) -> list[str]:
    """The first one to ten words of a sentence."""
    chance = random.Random(3)
    of_pages = (re.findall(r"[A-Z][a-z]+(?: [a-z]+){9}", page.main_text) for page in index.pages())
    sentences = [chance.choice(found) for found in of_pages if found]
    return [" ".join(one.split()[: chance.randint(1, 10)]) for one in chance.sample(sentences, number)]


def time_queries(name: str, searcher: Searcher, asked: list[str]) -> None:
    took: dict[str, list[float]] = {"1 to 4 words": [], "5 to 10 words": [], "all": []}
    searcher.search("one query to load everything")
    for text in asked:
        milliseconds = searcher.search(text).seconds * 1000
        took["all"].append(milliseconds)
        took["1 to 4 words" if len(text.split()) <= 4 else "5 to 10 words"].append(milliseconds)
    for kind, times in took.items():
        print(
            f"{name}, {kind}: 50% within {percentile(times, 0.5):.0f} ms, 95% within {percentile(times, 0.95):.0f} ms"
        )


def query(home: Path, size: int) -> None:
    name = f"copies-{size}"
    target = Collection.named(name).open_index(create=True)
    with Searcher.open("docs") as docs, Searcher(target) as searcher:
        if target.counts().stored < size:
            copy_pages(docs.index, target, size)
        asked = queries(docs.index)
        time_queries("hybrid", searcher, asked)
        with mock.patch.object(target.vectors, "model", lambda: None):
            time_queries("by words alone", searcher, asked)
    scrapy = median(measure([sys.executable, "-c", "import scrapy"]).seconds for _ in range(11))
    for collection in ("docs", name):
        runs = [measure([BIN / "searchq", "-c", collection, text], environment(home)) for text in asked[:11]]
        whole = median(run.seconds for run in runs)
        print(
            f"a whole searchq run on {collection}: {whole * 1000:.0f} ms and {runs[0].own_megabytes:.0f} MB; "
            f"import scrapy: {scrapy * 1000:.0f} ms ({whole / scrapy:.1f} times)"
        )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("embed", "query"):
        sys.exit(__doc__)
    folder = Path(sys.argv[2]).absolute()
    os.environ["SEARCHQ_HOME"] = str(folder)
    if sys.argv[1] == "embed":
        embed(folder)
    else:
        query(folder, int(sys.argv[3]) if sys.argv[3:] else 25_000)

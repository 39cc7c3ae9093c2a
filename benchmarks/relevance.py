"""Score the ranking beside plain BM25, on queries taken from a documentation site's own index.

    python -m benchmarks.relevance /usr/share/doc/sqlite3 keyword_index.html --deny crossref

The index page is left out of the collection. Set SEARCHQ_ELASTICSEARCH_URL to score a server.
"""

import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import click
import tantivy

from benchmarks.relevance_queries import Judged, judged_queries
from searchcrawler import Searcher
from searchcrawler.config.collection import Collection
from searchcrawler.extract import read
from searchcrawler.extract.page import Page
from searchcrawler.linkgraph import run_link_pass

ORIGIN = "https://docs.example/"  # the files are read from disk as if they were served here
Search = Callable[[str], list[str]]


def linked_pages(folder: Path, deny: re.Pattern[str]) -> Iterator[Page]:
    """The HTML files that can be reached from index.html."""
    queue = deque([f"{ORIGIN}index.html"])
    seen = set(queue)
    while queue:
        url = queue.popleft()
        file = folder / unquote(url.removeprefix(ORIGIN))
        if file.suffix == ".html" and file.is_file() and not deny.search(url):
            page = read(url, "text/html", file.read_bytes()).page
            yield page
            new = sorted({link.url for link in page.links if link.url.startswith(ORIGIN)} - seen)
            seen.update(new)
            queue.extend(new)


def plain_bm25(pages: Sequence[Page]) -> Search:
    """Stemmed title and text in one field, any word matching: what Tantivy gives out of the box."""
    schema = (
        tantivy.SchemaBuilder()
        .add_text_field("url", stored=True)
        .add_text_field("text", tokenizer_name="en_stem")
    )
    engine = tantivy.Index(schema.build())
    writer = engine.writer(num_threads=1)
    for page in pages:
        writer.add_document(tantivy.Document(url=page.url, text=f"{page.title}\n{page.text}"))
    writer.commit()
    engine.reload()
    searcher = engine.searcher()

    def search(query: str) -> list[str]:
        parsed = engine.parse_query(" ".join(re.findall(r"\w+", query.lower())), ["text"])
        return [searcher.doc(address)["url"][0] for _, address in searcher.search(parsed, 10).hits]

    return search


def mean_reciprocal_rank(search: Search, judged: Judged) -> float:
    total = 0.0
    for query, right in judged.items():
        total += next((1 / rank for rank, url in enumerate(search(query), 1) if url in right), 0)
    return total / len(judged)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("index_page")
@click.option(
    "--deny", default=r"$^", metavar="REGEX", help="Leave out further pages, such as other indexes."
)
@click.option("--queries", default=300, help="How many entries of the index to ask.")
def main(folder: Path, index_page: str, deny: str, queries: int) -> None:
    if not (folder / index_page).is_file():
        raise click.BadParameter(f"{folder} has no file {index_page}.", param_hint="INDEX_PAGE")
    pages = list(linked_pages(folder, re.compile(f"{deny}|/{re.escape(index_page)}$")))
    html = (folder / index_page).read_bytes()
    if not (judged := judged_queries(html, ORIGIN + index_page, {page.url for page in pages}, queries)):
        raise click.ClickException(f"{index_page} lists no page that can be reached from index.html.")
    with tempfile.TemporaryDirectory() as scratch:
        server = os.environ.get("SEARCHQ_ELASTICSEARCH_URL", "")
        collection = Collection(f"relevance-{os.urandom(4).hex()}", Path(scratch), elasticsearch_url=server)
        index = collection.open_index(create=True)
        try:
            index.put(pages)
            run_link_pass(index, [], collection.folder, lambda *progress: None)
            searcher = Searcher(index)
            ours = mean_reciprocal_rank(
                lambda query: [hit.url for hit in searcher.search(query).hits], judged
            )
        finally:
            index.destroy()
    baseline = mean_reciprocal_rank(plain_bm25(pages), judged)
    click.echo(
        f"{len(pages)} pages, {len(judged)} queries. MRR@10: searchcrawler {ours:.3f}, plain BM25 {baseline:.3f}"
    )


if __name__ == "__main__":
    main()

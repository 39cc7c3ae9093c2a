"""Score the ranking beside plain BM25, on questions whose right pages are known.

    python -m benchmarks.questions /usr/share/doc/git-doc benchmarks/data/git-questions.tsv

SITE is a folder of HTML with an index.html, or a .jsonl.gz of {"path", "html"}. Each line of QUESTIONS has
a question, a tab, and the paths of its right pages with spaces between them. Lines that start with "# " are
comments. Set SEARCHQ_ELASTICSEARCH_URL to score a server.
"""

import re
from pathlib import Path

import click

from benchmarks.scoring import Judged, report
from benchmarks.sites import linked_pages, packed_pages, url_of


def read_questions(file: Path) -> Judged:
    judged: Judged = {}
    for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
        if line.strip() and not line.startswith("# "):
            question, paths, *_ = [*line.split("\t"), ""]
            if not paths.strip():
                raise click.ClickException(f"Line {number} of {file} names no right page after a tab.")
            judged.setdefault(question, set()).update(map(url_of, paths.split()))
    return judged


@click.command(help=__doc__)
@click.argument("site", type=click.Path(exists=True, path_type=Path))
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--deny", default=r"$^", metavar="REGEX", help="Leave out pages, such as generated indexes.")
@click.option("--semantic", is_flag=True, help="Embed the pages, and search by meaning too.")
def main(site: Path, questions: Path, deny: str, semantic: bool) -> None:
    judged = read_questions(questions)
    pages = list((linked_pages if site.is_dir() else packed_pages)(site, re.compile(deny)))
    urls = {page.url for page in pages}
    unanswered = sum(not right & urls for right in judged.values())
    if unanswered == len(judged):
        raise click.ClickException(f"{site} has none of the pages that {questions} names.")
    if unanswered:
        click.echo(f"{unanswered} questions have no right page in the site, and score 0.", err=True)
    click.echo(report(pages, judged, semantic))


if __name__ == "__main__":
    main()

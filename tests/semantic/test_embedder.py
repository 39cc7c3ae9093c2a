from contextlib import closing

import pytest

from searchcrawler.index.vectors import Stage
from searchcrawler.search.semantic.embedder import OPENING_PASSAGES, Embedder, Share
from searchcrawler.search.semantic.texts import MAX_PASSAGES, texts_of
from tests.index.backends import SITE, new_collection, page
from tests.semantic.pages import LEAVE, sections


@pytest.fixture
def index(model, tmp_path):
    with (
        new_collection("embedded", tmp_path) as collection,
        closing(collection.open_index(create=True)) as index,
    ):
        index.vectors.set_model(model)
        yield index


def embed(index, progress=lambda *stage: None, **options):
    embedder = Embedder(index, pytest.fail, **options)
    embedder.embed_all(progress)
    assert index.vectors.count_pending(Stage.WHOLE) == 0
    return embedder.embedded


def test_every_opening_comes_before_the_rest_of_any_page(index):
    index.put([page(f"/{n}", sections(n, 6)) for n in range(18)])
    seen = set()

    def look(stage, done, total):
        seen.add((index.vectors.count_pending(Stage.OPENING), index.vectors.count_pending(Stage.WHOLE)))

    assert embed(index, look) == 18 * 6
    assert {whole for opening, whole in seen if opening} == {18}
    assert any(whole < 18 for _, whole in seen)


def test_only_the_new_passages_of_a_changed_page_are_embedded(index):
    index.put([page("/a", sections(1, 8)), page("/b", LEAVE)])
    assert (embed(index), embed(index)) == (9, 0)
    changed = page("/a", sections(1, 8).replace("Meeting 6", "The last but one"), fetched_at=2.0)
    index.put([changed])
    assert embed(index) == 1
    assert list(index.vectors.get([changed.url])[changed.url].passages) == [
        one for one, _ in texts_of(changed)
    ]


def test_duplicates_are_embedded_once_and_pages_in_other_languages_never(index):
    german = '<html lang="de"><title>Urlaub</title><p>Alle haben 25 freie Tage im Jahr.</p>'
    index.put([page("/a", LEAVE), page("/copy", LEAVE), page("/de", german), page("/empty", "")])
    assert embed(index) == 1
    stored = index.vectors.get([f"{SITE}/copy", f"{SITE}/de"])
    assert {url: len(one.passages) for url, one in stored.items()} == {f"{SITE}/copy": 1, f"{SITE}/de": 0}


def test_a_huge_page_gives_a_bounded_number_of_bounded_texts():
    texts = texts_of(page("/huge", f"<title>{'long ' * 500}</title><p>{'word after word ' * 50_000}</p>"))
    assert len(texts) == MAX_PASSAGES
    assert max(len(text) for _, text in texts) < 1_500


def test_workers_begin_on_different_pages_and_finish_each_others(index):
    index.put([page(f"/{n}", sections(n, 5)) for n in range(12)])
    first, second = (Embedder(index, pytest.fail, share=lambda n=n: Share(n, 2)) for n in range(2))
    while first.embed_some(lambda: None):
        pass
    left = index.vectors.count_pending(Stage.OPENING)
    assert 0 < left < 12
    assert second.embed_some(lambda: None)
    assert (first.embedded, second.embedded) == ((12 - left) * OPENING_PASSAGES, left * OPENING_PASSAGES)
    assert embed(index, share=lambda: Share(0, 3)) == 12

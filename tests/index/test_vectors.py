"""What every back end promises of its vectors. They are made up here, so no model is needed."""

import struct
from contextlib import closing

import pytest
from msgspec.structs import replace

from searchcrawler.errors import StoreError
from searchcrawler.index.clauses import And, Range, Term
from searchcrawler.index.elastic import ElasticIndex
from searchcrawler.index.interface import Signals
from searchcrawler.index.vectors import EmbeddedPassage, Embedding, Model, Stage
from tests.index.backends import SITE, page, server_url

MODEL = Model(name="a/b", weights="w", fingerprint="first", dimensions=2, languages=("en",), baseline=0)
EAST, NORTH, WEST = (100, 0), (0, 100), (-100, 0)
EVERY_PAGE = Range("group")


def packed(*vectors):
    return b"".join(struct.pack(f"{len(vector)}b", *vector) for vector in vectors)


def embedding(of, *vectors, stage=Stage.WHOLE):
    passages = tuple(EmbeddedPassage(number, 0, 1) for number in range(len(vectors)))
    return {of.url: Embedding(MODEL.fingerprint, of.digest, stage, passages, packed(*vectors))}


def nearest(index, vector, clause=EVERY_PAGE, limit=10):
    index.publish()
    return [one.url.removeprefix(SITE) for one in index.vectors.nearest(packed(vector), clause, limit)]


def pending(index, stage):
    urls = sorted(url.removeprefix(SITE) for url in index.vectors.pending(stage))
    assert index.vectors.count_pending(stage) == len(urls)
    return urls


OWL, WREN = page("/owl", "An owl."), page("/wren", "A wren.")


@pytest.fixture
def birds(index):
    index.put([OWL])
    index.vectors.set_model(MODEL)
    index.put([WREN])
    index.vectors.put(embedding(OWL, WEST, EAST) | embedding(WREN, (60, 80)))
    return index


def test_a_new_index_has_no_model_and_nothing_to_embed(index):
    index.put([OWL])
    index.vectors.put(embedding(OWL, EAST))
    assert (index.vectors.model(), pending(index, Stage.WHOLE), index.vectors.get([OWL.url])) == (
        None,
        [],
        {},
    )


def test_pages_are_ordered_by_their_nearest_passage_for_any_process(birds, collection):
    birds.publish()
    with closing(collection.open_index()) as other:
        assert other.vectors.model() == MODEL
        found = other.vectors.nearest(packed(EAST), EVERY_PAGE, 10)
        assert [one.url for one in found] == [OWL.url, WREN.url]
        assert [one.similarity for one in found] == pytest.approx([1, 0.6], abs=0.001)
        assert {one.group for one in found} == {one.group for one in other.rank(EVERY_PAGE, 10).matches}
        assert nearest(other, NORTH, limit=1) == ["/wren"]


def test_a_page_goes_through_the_stages_and_never_back(birds):
    kite = page("/kite", "A kite.")
    birds.put([kite])
    assert pending(birds, Stage.OPENING) == ["/kite"]
    birds.vectors.put(embedding(kite, NORTH, stage=Stage.OPENING) | embedding(OWL, WEST, stage=Stage.OPENING))
    assert (pending(birds, Stage.OPENING), pending(birds, Stage.WHOLE)) == ([], ["/kite"])
    assert (nearest(birds, NORTH)[0], nearest(birds, EAST)[0]) == ("/kite", "/owl")


def test_a_changed_page_is_not_found_by_its_old_vectors_which_stay_for_reuse(birds):
    assert nearest(birds, EAST) == ["/owl", "/wren"]
    birds.put([page("/owl", "Withdrawn.", fetched_at=2.0)])
    birds.vectors.put(embedding(OWL, EAST))  # from a worker that read the page before it changed
    assert (nearest(birds, EAST), pending(birds, Stage.OPENING)) == (["/wren"], ["/owl"])
    kept = birds.vectors.get([OWL.url])[OWL.url]
    assert (kept.stage, kept.vectors) == (Stage.NONE, packed(WEST, EAST))


def test_a_removed_page_takes_its_vectors_along(birds):
    assert nearest(birds, EAST) == ["/owl", "/wren"]
    birds.remove([OWL.url])
    birds.vectors.put(embedding(OWL, EAST))
    assert (nearest(birds, EAST), birds.vectors.get([OWL.url]), pending(birds, Stage.WHOLE)) == (
        ["/wren"],
        {},
        [],
    )


def test_vectors_outlast_a_revisit_a_link_pass_a_rebuild_and_a_move_of_the_model(birds):
    birds.put([replace(OWL, fetched_at=2.0)])
    birds.put_signals({OWL.url: Signals(popularity=3)})
    birds.rebuild()
    birds.vectors.set_model(replace(MODEL, name="/moved"))
    assert (nearest(birds, EAST), pending(birds, Stage.WHOLE)) == (["/owl", "/wren"], [])


def test_another_model_starts_from_nothing_and_takes_no_vector_of_the_first(birds):
    birds.vectors.set_model(replace(MODEL, fingerprint="second"))
    birds.vectors.put(embedding(OWL, EAST))
    assert (nearest(birds, EAST), pending(birds, Stage.OPENING)) == ([], ["/owl", "/wren"])
    assert birds.vectors.get([OWL.url]) == {}


def test_switching_off_deletes_the_vectors_and_keeps_the_pages(birds):
    birds.vectors.set_model(None)
    assert (birds.vectors.model(), birds.vectors.get([OWL.url]), birds.counts().stored) == (None, {}, 2)


def test_a_filter_finds_its_few_pages_however_far_they_are(birds):
    crowd = [page(f"/{number}", f"Sparrow {number}.") for number in range(150)]
    birds.put(crowd)
    birds.vectors.put({one.url: embedding(one, (n % 7, -100))[one.url] for n, one in enumerate(crowd)})
    assert nearest(birds, (0, -100), Term("forms", "wren"), limit=2) == ["/wren"]
    assert nearest(birds, (0, -100), And((EVERY_PAGE,), excluded=(Term("forms", "sparrow"),)), 2) == [
        "/owl",
        "/wren",
    ]


def test_a_server_without_vector_search_says_so_and_keeps_its_index(name):
    with closing(ElasticIndex(server_url(), name, create=True)) as index:
        index._server.is_opensearch ^= True  # neither server knows the other's vector search
        with pytest.raises(StoreError, match=r"has no vector search.*opensearch-knn"):
            index.vectors.set_model(MODEL)
        assert (index.vectors.model(), index.put([OWL])) == (None, {})


def test_a_page_keeps_as_many_passages_as_a_request_can_hold(nginx, name, caplog):
    nginx.start("client_max_body_size 100k;")
    with closing(ElasticIndex(f"http://{nginx.address}", name, create=True)) as index:
        index.vectors.set_model(replace(MODEL, dimensions=384))
        index.put([OWL])
        index.vectors.put(embedding(OWL, *[[-100] * 384] * 100))
        assert len(index.vectors.get([OWL.url])[OWL.url].passages) == 25
        assert f"Fewer passages of {OWL.url}" in caplog.text
        assert pending(index, Stage.WHOLE) == []

        nginx.start("client_max_body_size 10k;")
        assert index.put([page("/owl", "Another owl.", fetched_at=2.0)]) == {}

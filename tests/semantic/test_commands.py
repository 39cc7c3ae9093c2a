"""The switch, through the real commands."""

import re
import signal

import pytest

from searchcrawler.index.vectors import Stage
from searchcrawler.search.semantic import hub
from tests.semantic.pages import LEAVE, REFUNDS, sections
from tests.support.servers import free_port
from tests.support.site import Reply, word
from tests.support.user import wait_until

READY = "every page is embedded"


def embedded_in(output):
    return int(re.search(r"embedded ([\d,]+) passage", output)[1].replace(",", ""))


def pending(user, stage):
    if not list(user.folder.glob("home/*/collection.json")):
        return None
    with user.stores() as stores:
        return stores.index.vectors.count_pending(stage)


def test_the_collection_remembers_the_switch_until_it_is_turned_off(model, any_user, serve):
    user, mirror = any_user, serve({})
    user.env["HF_ENDPOINT"] = mirror.origin
    site = serve({"/leave": LEAVE})
    assert embedded_in(user.run("searchcrawler", "crawl", site.url, "--semantic")) == 2
    elsewhere = (
        {"SEARCHQ_HOME": str(user.folder / "elsewhere")} if "SEARCHQ_ELASTICSEARCH_URL" in user.env else {}
    )
    assert f"{site.url}leave" in user.run("searchq", "holiday allowance", env=elsewhere)
    output = user.run("searchq", "manager", env=without_the_extra(user))
    assert f"{site.url}leave" in output and "by words alone" in output and "[semantic]" in output

    site.pages["/leave"] = LEAVE.replace("25", "30")
    assert embedded_in(user.crawl(site.url)) == 1
    (user.folder / "pages.jsonl").write_text('{"url": "https://example.com/", "text": "Imported."}')
    user.run("searchcrawler", "import", "pages.jsonl")
    assert user.status()["semantic"]["embedded"] == 3
    assert embedded_in(user.run("searchcrawler", "reindex")) == 0

    assert "are deleted" in user.run("searchcrawler", "reindex", "--no-semantic")
    assert user.status()["semantic"] is None
    assert embedded_in(user.run("searchcrawler", "reindex", "--semantic")) == 3
    assert mirror.seen == []


def hub_with(model, revision, files):
    return {
        f"/{model}/resolve/{at}/{name}": Reply(body, headers={"ETag": f"{n:040}", "X-Repo-Commit": revision})
        for n, (name, body) in enumerate(files.items())
        for at in (revision, "main")
    }


def test_a_machine_that_only_searches_downloads_the_model_when_told_to(model, user, serve):
    files = hub.cached(model.name, model.revision)
    served = {name: (files / name).read_bytes() for name in ("tokenizer.json", model.weights)}
    mirror = serve(hub_with(model.name, model.revision, served))
    user.crawl(serve({"/leave": LEAVE}).url, semantic="true")
    user.env |= {
        "HF_ENDPOINT": mirror.origin,
        "HF_HUB_CACHE": str(user.folder / "cache"),
        "HF_HUB_OFFLINE": "0",
    }
    assert "searchcrawler model" in user.run("searchq", "holiday allowance", status=1)
    assert mirror.seen == []
    user.run("searchcrawler", "model")
    asked = len(mirror.seen)
    assert "Annual leave" in user.run("searchq", "holiday allowance")
    assert len(mirror.seen) == asked
    assert all(model.name in path for path in mirror.paths)
    next((user.folder / "cache").glob("*/snapshots/*/tokenizer.json")).unlink()
    user.run("searchcrawler", "model")
    assert "Annual leave" in user.run("searchq", "holiday allowance")


def test_a_model_without_onnx_weights_is_refused(user, serve):
    mirror = serve(hub_with("a/b", "1" * 40, {"tokenizer.json": b"{}"}))
    env = {"HF_ENDPOINT": mirror.origin, "HF_HUB_CACHE": str(user.folder / "cache")}
    assert "a/b has no model.onnx" in user.crawl(serve({}).url, semantic_model="a/b", env=env, status=2)


def test_embedding_follows_a_slow_crawl_and_resumes_however_it_is_ended(model, user, serve):
    pages, passages = 40, 24
    is_held = True

    def last_page(request):
        wait_until(lambda: not is_held)
        return Reply(LEAVE)

    site = serve({f"/{n}": sections(n, passages) for n in range(pages)} | {"/last": last_page})
    crawl = user.start_crawl(site.url, semantic="true")
    wait_until(
        lambda: site.count("/last") and len(user.indexed()) == pages + 1 and not pending(user, Stage.OPENING)
    )
    assert pending(user, Stage.WHOLE) == pages
    is_held = False

    left = pages
    for end in (
        lambda run: run.kill(),
        lambda run: run.process.send_signal(signal.SIGINT) or run.ends(),
        lambda run: user.run("searchcrawler", "stop") and run.ends(),
    ):
        wait_until(lambda left=left: pending(user, Stage.WHOLE) < left)
        assert user.finds(word(passages - 1)) != []
        end(crawl)
        left = pending(user, Stage.WHOLE)
        crawl = user.start_crawl()
    output = crawl.ends()
    assert READY in output
    assert embedded_in(output) == left * (passages - 4)
    assert "Stopped." in user.runs[1].output
    assert "pages embedded, and the first passages of" in user.runs[1].output


def test_waiting_workers_share_the_embedding_that_another_machine_switched_on(model, fleet_user, serve):
    user, pages, passages = fleet_user, 30, 12
    site = serve({f"/{n}": sections(n, passages) for n in range(pages)})
    waiting = user.start_crawl(wait="true")
    wait_until(lambda: "Waiting for new seeds" in waiting.output)
    elsewhere = {"SEARCHQ_HOME": str(user.folder / "another machine")}
    output = user.crawl(site.url, semantic="true", delay=0.1, env=elsewhere)
    assert READY in output
    user.run("searchcrawler", "stop")
    shares = embedded_in(output), embedded_in(waiting.ends().rpartition(READY)[2])
    assert min(shares) > 0
    assert sum(shares) < 1.8 * pages * passages


def test_a_worker_cannot_change_the_model_of_a_running_crawl(model, user, serve):
    site = serve({"/a": LEAVE, "/b": REFUNDS})
    user.start_crawl(site.url, semantic="true", delay=60)
    wait_until(lambda: site.seen)
    assert "The running crawl embeds its pages" in user.crawl(semantic="false", status=2)


def without_the_extra(user):
    """The environment of an installation that cannot import onnxruntime."""
    (user.folder / "sitecustomize.py").write_text("import sys; sys.modules['onnxruntime'] = None")
    return {"PYTHONPATH": str(user.folder)}


@pytest.mark.parametrize("lack", ["extra", "model", "network"])
def test_what_is_missing_is_named_before_anything_is_fetched(user, serve, lack):
    site = serve({})
    mirror = serve({}).origin if lack == "model" else f"http://127.0.0.1:{free_port()}"
    env = {
        "HF_ENDPOINT": mirror,
        "HF_HOME": str(user.folder / "cache"),
        "HF_HUB_CACHE": str(user.folder / "cache"),
    }
    env |= without_the_extra(user) if lack == "extra" else {}
    output = user.crawl(site.url, semantic="true", env=env, status=2)
    assert ("searchcrawler[semantic]" if lack == "extra" else "Cannot download the model") in output
    assert site.seen == []

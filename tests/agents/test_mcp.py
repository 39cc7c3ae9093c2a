"""`searchcrawler mcp` as a host starts it, through the SDK's own client."""

import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.extract.samples import pdf
from tests.site.conftest import Server
from tests.support.site import Reply, Site, word

DOC = (Path(__file__).parents[2] / "docs/mcp.md").read_text(encoding="utf-8")
(ENTRY,) = json.loads(re.search(r"```json\n(.*?)```", DOC, re.DOTALL)[1])["mcpServers"].values()
PARAGRAPHS = [
    f"Paragraph {word(n)} says a little more about the many rules of the house." for n in range(300)
]
CODE = [f"    step_{n}()" for n in range(900)]
PAGES = {
    "/leave": '<title>Annual leave</title><nav><a href="/">Front door</a></nav><main><h1>Leave</h1><p>Book ahead.</p>'
    '<h2 id="sick">Illness</h2><p>Ring the desk by nine.</p><p data-nosnippet>The code is wombat.</p>'
    '<h3 id="note">A note</h3><p>Bring one after a week.</p><h2 id="pay">Pay</h2><p>It goes on.</p></main>',
    "/rules": "<title>Rules</title>"
    + "".join(f"<p>{one}</p>" for one in PARAGRAPHS)
    + "<p>Last, feed the axolotl.</p>",
    "/script": "<title>Script</title><pre>def run():\n" + "\n".join(CODE) + "</pre>",
    "/glossary": "<title>Glossary</title>"
    + "".join(f'<h2 id="t{n}">T{n}</h2><p>{n}.</p>' for n in range(400)),
    "/plan.pdf": Reply(body=pdf(["Dig the beds.", "Sow the parsnips."]), type="application/pdf"),
    "/draft": '<meta name="robots" content="noindex"><p>Not yet.</p>',
}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error == fails, result
        return result.content[0].text

    def parts(self, url):
        """Every answer for a page, by the call that each ends with."""
        answers = [self.call("read_page", url=url)]
        while onward := re.search(r'read_page\(url="(.*)", start=(\d+)\)', answers[-1]):
            answers.append(self.call("read_page", url=onward[1], start=int(onward[2])))
        return answers


@contextmanager
def started(user, *options):
    """By the entry that the docs show, in another folder than the user's."""
    args = [user.env["SEARCHQ_COLLECTION"] if one == "default" else one for one in ENTRY["args"]]
    env = {name: user.env[name] for name in ("PATH", "SEARCHQ_HOME")}
    command = StdioServerParameters(command=ENTRY["command"], args=[*args, *options], env=env, cwd="/")
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(command)) as client:
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def site():
    with closing(Site(PAGES)) as site:
        yield site


@pytest.fixture(scope="module")
def agent(any_user, site):
    settings = any_user.folder / "searchcrawler.toml"
    settings.touch()
    with started(any_user, "--config", str(settings)) as agent:
        assert "Nothing has been crawled" in agent.call("search", fails=True, query="leave")
        any_user.crawl(site.url)
        yield agent


def test_there_are_two_tools_and_both_only_read(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.name: tool.input_schema["required"] for tool in tools} == {
        "search": ["query"],
        "read_page": ["url"],
    }
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)


def test_a_hits_link_gives_its_section_with_its_subsections_and_the_way_on(agent, site):
    link = re.search(r"Link: (\S+)", agent.call("search", query="illness"))[1]
    text, rest = agent.call("read_page", url=link).split("\n---\n")
    assert text.endswith(
        f"## Illness\nLink: {site.url}leave#sick\nRing the desk by nine.\n[…]\n\n"
        f"### A note\nLink: {site.url}leave#note\nBring one after a week.\n"
    )
    assert "Book ahead" not in text
    assert f"- Pay: {site.url}leave#pay" in rest


def test_menus_come_after_the_main_text(agent, site):
    main, menus = agent.parts(f"{site.url}leave")
    assert ("It goes on." in main, "Front door" in main, "Front door" in menus) == (True, False, True)


def test_a_long_page_comes_whole_in_small_parts(agent, site):
    answers = {path: agent.parts(site.url + path) for path in ("rules", "script", "glossary")}
    assert max(len(answer) for parts in answers.values() for answer in parts) < 7_000
    lines = {path: "\n".join(parts).split("\n") for path, parts in answers.items()}
    assert [line for line in lines["rules"] if line.startswith("Paragraph")] == PARAGRAPHS
    assert [line for line in lines["script"] if "step_" in line] == CODE
    assert {answer.count("```") for answer in answers["script"]} == {2}
    assert [line for line in lines["glossary"] if line.startswith("##")] == [f"## T{n}" for n in range(400)]


def test_a_hit_far_into_a_page_without_headings_says_where_to_read(agent, site):
    start = re.search(r"start=(\d+)", agent.call("search", query="axolotl"))[1]
    assert "feed the axolotl" in agent.call("read_page", url=f"{site.url}rules", start=int(start))


def test_a_pdf_is_read_by_its_pages(agent, site):
    link = re.search(r"Link: (\S+)", agent.call("search", query="parsnips"))[1]
    answer = agent.call("read_page", url=link)
    assert f"Link: {site.url}plan.pdf#page=2\nSow the parsnips." in answer
    assert f"- {site.url}plan.pdf#page=1" in answer


def test_what_cannot_be_answered_is_said_plainly_and_nothing_is_fetched(agent, site):
    before = site.paths
    for url in (f"{site.url}draft", f"{site.url}other", "leave"):
        assert "not in the index" in agent.call("read_page", fails=True, url=url)
    assert "Leave start out" in agent.call("read_page", fails=True, url=f"{site.url}leave", start=10**9)
    assert "no such section" in agent.call("read_page", url=f"{site.url}leave#nowhere")
    assert "No page matches" in agent.call("search", query="zzyzx")
    assert "end at page=1" in agent.call("search", query="illness", page=2)
    assert "wombat" not in agent.call("search", query="code OR wombat")
    assert site.paths == before


def test_the_http_api_gives_the_same_page_or_404(agent, any_user, site):
    server, before = Server(any_user), site.paths
    read = server.json("/api/page", url=f"{site.url}leave#sick")
    assert read["sections"][read["target"]["section"]]["text"] == "Illness\nRing the desk by nine.\n[…]"
    assert "wombat" not in str(read)
    for url, status in ((f"{site.url}draft", 404), (f"{site.url}other", 404), ("", 404), ("x" * 5000, 400)):
        answer = server.get("/api/page", url=url)
        assert (answer.status, list(json.loads(answer.text))) == (status, ["error"])
    assert site.paths == before
    described = server.json("/openapi.json")
    assert "404" in described["paths"]["/api/page"]["get"]["responses"]
    assert set(described["components"]["schemas"]["PageText"]["properties"]) == set(read)


def test_searchq_serve_and_mcp_follow_the_settings_file(agent, any_user, site):
    settings, server = any_user.folder / "searchcrawler.toml", Server(any_user)
    assert server.json("/api/search", q="pto")["total"] == 0
    good = f'[search]\nsynonyms = [["pto", "annual leave"]]\npins.pto = "{site.url}rules"\n'
    for content in (good, good[:30]):
        settings.write_text(content)
        for _ in range(2):
            hits = server.json("/api/search", q="pto")["hits"]
            assert [(hit["title"], hit["pinned"]) for hit in hits] == [
                ("Rules", True),
                ("Annual leave", False),
            ]
        assert "1. Rules (pinned by the owner)" in agent.call("search", query="pto")
    assert server.run.output.count("not valid TOML") == 1
    assert "not valid TOML" in any_user.run("searchq", "pto", status=2)
    settings.write_text(good)
    assert "Pinned" in any_user.run("searchq", "pto")
    settings.write_text(good.replace("rules", "nowhere"))
    assert f"searchcrawler why {site.url}nowhere" in any_user.run("searchq", "pto")
    settings.write_text("")


def test_without_the_sdk_the_command_names_the_extra(user):
    program = "import sys; sys.modules['mcp'] = None; from search_cli.main import main; main(['mcp'])"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=user.env)
    assert (run.returncode, run.stdout, "[mcp]" in run.stderr) == (2, "", True)

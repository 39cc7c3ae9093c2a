"""What a rendered page may ask for. Every address here is one of the test's own loopback servers."""

import json
import select
import socket

from searchcrawler.crawl.plan import RunOptions
from tests.render.conftest import app
from tests.support.site import Reply, redirect, text

TRY = "const tried = (...call) => fetch(...call).then((answer) => answer.text(), () => 'refused');"


def script(body):
    return Reply(body, type="text/javascript")


def named(site, host):
    return f"http://{host}:{site.server_port}"


def test_nothing_reaches_a_private_port_that_no_seed_names(lab, serve):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        host, udp_host = (f"127.0.0.1:{one.getsockname()[1]}" for one in (tcp, udp))
        other = f"http://{host}"
        markup = f"""<iframe src="{other}/frame"></iframe><object data="{other}/object"></object>
            <link rel=preconnect href="{other}"><link rel=prefetch href="{other}/prefetch">
            <link rel=stylesheet href="{other}/css"><script src="{other}/js"></script><img src="{other}/img">
            <script type=speculationrules>{{"prefetch": [{{"urls": ["{other}/soon"]}}]}}</script>"""
        calls = f"""{TRY}
            new WebSocket("ws://{host}/"); new EventSource("{other}/events"); navigator.sendBeacon("{other}/beacon");
            open("{other}/popup"); new Worker("/worker.js"); new SharedWorker("/worker.js");
            navigator.serviceWorker.register("/worker.js");
            new WebTransport("https://{udp_host}/").ready.catch(() => {{}});
            const peer = new RTCPeerConnection({{ iceServers: [{{ urls: "stun:{udp_host}" }},
                {{ urls: "turn:{host}?transport=tcp", username: "a", credential: "b" }}] }});
            peer.createDataChannel("x"); await peer.setLocalDescription();
            app.append(await tried("{other}/a"), " ", await tried("/away"), " ");
            app.append(await tried("http://{host.replace("127.0.0.1", "inner.test")}/"), " ", await tried("/slow"));"""
        site = serve(
            {
                "/": app(calls, markup),
                "/worker.js": script(f"fetch('{other}/worker'); new WebSocket('ws://{host}/')"),
                "/away": redirect(f"{other}/redirected"),
                "/slow": Reply("done", wait=1.5),
            }
        )
        assert lab.page(site.url).text == "refused refused refused done"
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_only_scripts_and_data_are_loaded_and_each_once(lab, serve):
    markup = """<img src=/a.png><video src=/a.mp4 autoplay></video><iframe src=/frame></iframe>
        <link rel=icon href=/a.ico><link rel=prefetch href=/next><link rel=manifest href=/a.json>
        <style>@font-face { font-family: a; src: url(/a.woff2) } * { font-family: a }</style>"""
    shell = app("await import('/app.js')", markup)
    code = """const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/a.css" });
        await new Promise((done) => { link.onload = done; document.head.append(link); });
        app.append((await import("./part.js")).word, await (await fetch("/menu")).text());"""
    site = serve(
        {
            "/1": shell,
            "/2": shell,
            "/app.js": redirect("/v2/app.js"),
            "/v2/app.js": script(code),
            "/v2/part.js": script("export const word = 'loaded'"),
            "/menu": text("menu"),
        }
    )
    assert all(b"loadedmenu" in result.body for result in lab.render(f"{site.url}1", f"{site.url}2"))
    assert sorted(site.paths) == ["/1", "/2", "/app.js", "/menu", "/v2/app.js", "/v2/part.js"]
    assert all(seen.headers["User-Agent"].startswith("searchcrawler/") for seen in site.seen)


def test_credentials_keep_to_their_origin_and_another_site_cannot_use_them(lab, serve):
    shared = Reply("shared", headers={"Access-Control-Allow-Origin": "*"})
    other = serve({"/shared": shared, "/closed": text("secret")})
    sibling, stranger = named(other, "wiki.example.com"), named(other, "intranet.example.org")
    calls = f"""{TRY} document.cookie = "theme=dark";
        for (const url of ["/own", "{stranger}/shared", "{stranger}/closed", "/away"]) app.append(await tried(url), " ");
        await tried("{sibling}/shared", {{ credentials: "include" }});"""
    site = serve(
        {
            "/": Reply(app(calls), headers={"Set-Cookie": "session=1"}),
            "/own": text("own"),
            "/away": redirect(f"{stranger}/closed"),
        }
    )
    origin = named(site, "wiki.example.com")
    logins = {origin: {"Authorization": "Bearer wiki"}, stranger: {"Authorization": "Bearer intranet"}}
    page = lab.page(
        f"{origin}/", named=(f"{sibling}/", f"{stranger}/"), logins=logins, headers={"X-Key": "k"}
    )
    assert page.text == "own shared refused refused"
    own = site.seen[[seen.path for seen in site.seen].index("/own")].headers
    assert (own["Authorization"], own["Cookie"], own["X-Key"]) == (
        "Bearer wiki",
        "theme=dark; session=1",
        "k",
    )
    asked = [seen for seen in other.seen if seen.path != "/robots.txt"]
    assert {seen.headers["Host"].partition(":")[0] for seen in asked} == {
        "wiki.example.com",
        "intranet.example.org",
    }
    assert not [
        seen.path for seen in asked if any(map(seen.headers.get, ("Authorization", "Cookie", "X-Key")))
    ]


def test_the_only_post_that_is_sent_is_a_graphql_query(lab, serve):
    bodies = [{"query": "query Q { news }"}, {"query": "mutation { erase }"}, {"query": "tea"}, {"like": 1}]
    calls = f"""{TRY}
        for (const body of {json.dumps(bodies)})
            app.append(await tried("/api", {{ method: "POST", body: JSON.stringify(body) }}), " ");
        app.append(await tried("/api", {{ method: "DELETE" }}));
        document.forms[0].submit();"""
    site, posted = serve({"/": app(calls, "<form method=post action=/api></form>"), "/api": text("news")}), []

    class Handler(site.RequestHandlerClass):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "null"))
            self.do_GET()

        do_DELETE = do_POST

    site.RequestHandlerClass = Handler
    assert lab.page(site.url).text == "news refused refused refused refused"
    assert posted == bodies[:1]


def test_a_crawl_delay_holds_and_does_not_count_against_the_page(lab, serve):
    calls = "await Promise.all([...Array(12).keys()].map((n) => fetch(`/data/${n}`))); app.append('all')"
    site = serve({"/": app(calls), "/robots.txt": text("User-agent: *\nCrawl-delay: 1"), "*": text("x")})
    assert lab.page(site.url, seconds=10, run=RunOptions()).text == "all"
    del site.seen[0]  # the page, which the frontier paces
    assert len(site.paths) == 12 and site.least_gap() > 0.9

"""Pages are untrusted, and credentials go only where they belong."""

import ssl
from base64 import b64encode

import pytest
import trustme

from tests.support.site import Reply, links, redirect

BASIC = "Basic " + b64encode("reader:p@ss wörd".encode()).decode()


@pytest.fixture
def tls(tmp_path):
    ca, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context


def test_a_page_cannot_lead_the_crawler_to_local_files_or_unnamed_private_addresses(user, serve, tmp_path):
    (secret := tmp_path / "local.html").write_text("<p>localsecret</p>")
    inner = serve({"*": "<p>internal</p>"})
    spellings = [
        f"http://{host}:{inner.server_port}/{n}"
        for n, host in enumerate(("127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"))
    ]
    site = serve(
        {
            "/": f"<p>front</p>{links(secret.as_uri(), '/hop', *spellings)}",
            "/hop": redirect(f"{inner.origin}/hop"),
        }
    )
    user.crawl(site.url, scope="web")
    assert user.indexed() == ["/"]
    assert inner.seen == []
    assert all("private address" in user.why(url).reason for url in [*spellings, f"{inner.origin}/hop"])


def test_tls_is_verified_and_a_private_ca_can_be_trusted(user, serve, tls):
    site = serve({"/": "<p>intranet</p>"}, tls=tls)
    assert "ca_file" in user.crawl(site.url, status=1)
    assert site.seen == []
    user.crawl(site.url, ca_file="ca.pem")
    assert user.finds("intranet") == ["/"]


def test_credentials_go_to_their_own_origin_and_are_never_stored(user, serve, tmp_path):
    def guarded(header, wanted, page):
        return lambda seen: page if wanted in seen.headers.get(header, "") else Reply(status=401)

    public = serve({"*": "<p>public</p>"})
    session = Reply(f"<p>members</p>{links('/out', '/logout')}", headers={"Set-Cookie": "session=s3ssion"})
    basic = serve({"/": guarded("Authorization", BASIC, session), "/out": redirect(f"{public.origin}/in")})
    token = serve(
        {
            "/": guarded("X-Token", "t0ken", links("/a")),
            "/a": guarded("Cookie", "id=c00kie", "<p>members</p>"),
        }
    )
    (tmp_path / "logins.toml").write_text(
        f'["{token.origin}"]\ncookies = "id=c00kie"\nheaders.X-Token = "t0ken"\n'
    )
    seeds = f"{basic.url.replace('//', '//reader:p%40ss%20wörd@')} {token.url} {public.url}"
    output = user.run(
        "scrapy", "crawl", "web", "-a", f"seed={seeds}", "-a", "credentials=logins.toml", "-L", "DEBUG"
    )
    assert user.finds("members") == ["/", "/a"]
    assert "/in" in public.paths
    assert not any(
        seen.headers[name] for seen in public.seen for name in ("Authorization", "Cookie", "X-Token")
    )
    assert "/logout" not in basic.paths
    kept = b"".join(file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file())
    kept += (output + user.run("searchcrawler", "export")).encode()
    assert not [
        secret
        for secret in ("p%40ss", "p@ss", BASIC, "t0ken", "c00kie", "s3ssion")
        if secret.encode() in kept
    ]


def test_the_standard_proxy_variables_are_used_and_the_guard_still_holds(user, serve):
    inner, direct = serve({}), serve({"/": "<p>direct</p>"}, address="127.0.0.1")
    proxy = serve(
        {"http://wiki.invalid/": f"<p>proxied</p>{links(f'http://localhost:{inner.server_port}/')}"}
    )
    env = {"http_proxy": proxy.origin.replace("//", "//me:pr0xy@"), "no_proxy": "127.0.0.1"}
    user.crawl(f"http://wiki.invalid/ {direct.url}", scope="web", delay=0, env=env)
    assert len(user.finds("proxied OR direct")) == 2
    assert all(
        seen.path.startswith("http://wiki.invalid/") and seen.headers["Proxy-Authorization"]
        for seen in proxy.seen
    )
    assert inner.seen == []

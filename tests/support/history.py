"""Pages with text of their own, and the ways in which a site fails to give them."""

import random
import secrets

from tests.support.site import Reply, links, redirect, word

LOGIN = '<title>Anmelden</title><form>Kennwort <input type="password"></form>'


def prose(key, words=40):
    return " ".join(map(word, random.Random(str(key)).sample(range(10**5, 10**6), words)))


def article(key, mark="original"):
    return f"<title>{prose(('title', key), 2)}</title><main><p>{mark} {prose(key)}</p></main>"


def section(count, folder="/", mark="original"):
    """Articles that hold `mark`, and a front page that links to them."""
    pages = {f"{folder}{n}": article((mark, n), mark) for n in range(count)}
    return pages | {folder: f"<main><p>{prose((mark, 'front'))}</p></main><nav>{links(*pages)}</nav>"}


def notice(seen):
    return f"<title>Wartung</title><p>Wir sind bald wieder da.</p><p>Anfrage {secrets.token_hex(6)}</p>"


# Each answers every request of a site in trouble.
OUTAGES = {
    "missing": lambda seen: Reply(status=404),
    "forbidden": lambda seen: Reply("Blocked", 403),
    "notice": notice,
    "long wall": lambda seen: f"<title>Cookies</title><p>{prose('wall', 400)}</p>",
    "unspaced notice": lambda seen: (
        f"<p>只今メンテナンス中です。しばらくお待ちください。{secrets.token_hex(4)}</p>"
    ),
    "blank": lambda seen: "",
    "noindex": lambda seen: '<meta name="robots" content="noindex"><p>Staging</p>',
    "login": lambda seen: LOGIN if seen.path == "/konto" else redirect("/konto"),
    "own notice": lambda seen: notice(seen) if "?" in seen.path else redirect(f"/down?at=x{seen.path}", 301),
    "one notice": lambda seen: notice(seen) if seen.path == "/down" else redirect("/down"),
    "passing notice": lambda seen: notice(seen) if "?" in seen.path else redirect(f"/down?at=x{seen.path}"),
}

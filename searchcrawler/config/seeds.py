"""Seeds as people type them, and as editors and spreadsheets save them."""

import re

from searchcrawler.errors import SearchcrawlerError
from searchcrawler.fetch.credentials import Logins, login_in
from searchcrawler.urls.normalize import MAX_URL_LENGTH, normalize, origin_of, with_scheme

# A space, /, ? or # in a password ends the host early, and what is left may even be a valid URL.
_BROKEN_LOGIN = re.compile(
    r"\w+://(?:[^/?#@\[]*:(?!\d*(?:[/?#]|$))[^/?#@]*(?:[/?#]|$)|[^/.:]+:\d*[/?#][^/@]+@)"
)
_HEADING = re.compile(r"(?:start |seed )?(?:url|seed|site|website|link|address)(?:e?s)?", re.IGNORECASE)
_BETWEEN_SEEDS = re.compile(r'\s+|"?[,;]+"?(?=https?://)', re.IGNORECASE)
_NAMES_A_SITE = re.compile(r"\w+://|localhost\b|[^/]+:\d|[^/]+\.[^\W\d]{2}|\d+\.\d+\.\d+\.\d+")


def parse_seed(typed: str, logins: Logins) -> str:
    """The seed's URL. A user and password in it move to `logins`."""
    full = with_scheme(typed)
    url = None if typed.startswith(("/", ".", "~")) else normalize(full)
    if _BROKEN_LOGIN.match(full) or (not url and "@" in typed):
        raise SearchcrawlerError(
            "A seed has a bad scheme, port or password. Write it as https://user:password@host:port/, with any "
            "space, /, ? or # in the password percent-encoded, or use -a credentials=FILE."
        )
    if not url:
        raise SearchcrawlerError(
            f"{typed[:200]!r} is not an http or https URL. A seed looks like https://example.com/docs/."
        )
    if len(url) > MAX_URL_LENGTH:
        raise SearchcrawlerError(
            f"The seed {url[:60]}… is longer than {MAX_URL_LENGTH} characters. Shorten it."
        )
    if login := login_in(full):
        logins.setdefault(origin_of(url), {}).update(login)
    return url


def parse_seeds_file(text: str, file: str, logins: Logins) -> list[str]:
    seeds: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"(^|\s)#.*", "", line).strip(' \t,;"')
        if not seeds and _HEADING.fullmatch(line):
            continue
        try:
            for word in filter(None, (word.strip(',;"') for word in _BETWEEN_SEEDS.split(line))):
                seeds.append(parse_seed(word, logins))
                if not _NAMES_A_SITE.match(word):  # a stray word must not become a host that the user named
                    raise SearchcrawlerError(
                        f"{word[:60]!r} is not a URL. Keep only URLs, with %20 for a space."
                    )
        except SearchcrawlerError as error:
            raise SearchcrawlerError(f"{file}, line {number}: {error}") from None
    if not seeds:
        raise SearchcrawlerError(f"{file} holds no seed. Write one URL a line.")
    return seeds

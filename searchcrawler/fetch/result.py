"""What a request brings: a response, or an error."""

import re
import string
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http.client import responses
from typing import Self
from urllib.parse import quote

_PLAIN = re.compile(r"[ -~]{0,512}")


class FetchError(Exception):
    """A request brought no page. `reason` is a code from the frontier's reasons."""

    def __init__(self, reason: str, detail: str, status: int = 0, retry_after: float = 0.0) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail, self.status, self.retry_after = reason, detail[:300], status, retry_after

    @property
    def is_transient(self) -> bool:
        return self.reason in ("unreachable", "tls", "interrupted", "timeout", "http")


@dataclass(frozen=True, slots=True)
class FetchResult:
    status: int
    headers: dict[str, list[str]]  # names in lower case; each byte is one character
    body: bytes = b""

    @classmethod
    def of(cls, status: int, raw_headers: Iterable[tuple[bytes, bytes]], body: bytes = b"") -> Self:
        headers: dict[str, list[str]] = defaultdict(list)
        for name, value in raw_headers:
            headers[name.decode("latin-1").lower()].append(value.decode("latin-1"))
        return cls(status, dict(headers), body)

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[-1]

    def validator(self, name: str) -> str:
        """An ETag or Last-Modified value, if it can be sent back as it came."""
        value = self.header(name)
        return value if _PLAIN.fullmatch(value) else ""

    @property
    def status_line(self) -> str:
        return f"{self.status} {responses.get(self.status, '')}".strip()

    @property
    def location(self) -> str:
        """Where a redirect leads, not yet resolved, or ""."""
        if self.status not in (301, 302, 303, 307, 308):
            return ""
        return quote(self.header("location").encode("latin-1"), safe=string.punctuation)

    def transient_error(self) -> FetchError | None:
        """The error, if this response means "not now"."""
        if self.status in (408, 425, 429) or (self.status >= 500 and self.status not in (501, 505)):
            return FetchError("http", self.status_line, self.status, self.retry_after)
        return None

    @property
    def retry_after(self) -> float:
        value = self.header("retry-after").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
            return float(value)
        try:
            until, sent = parsedate_tz(value), parsedate_tz(self.header("date"))
            # Against the server's own clock, which need not agree with ours.
            return max(0.0, mktime_tz(until) - (mktime_tz(sent) if sent else time.time())) if until else 0.0
        except (ValueError, OverflowError):
            return 0.0

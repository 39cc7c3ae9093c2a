"""Phrases that several reports share."""

import time
from datetime import UTC, datetime

from searchcrawler.frontier import reasons
from searchcrawler.frontier.records import AilingHost


def moment(unix_time: float) -> str:
    return datetime.fromtimestamp(int(unix_time), UTC).isoformat().replace("+00:00", "Z")


def trouble_of(host: AilingHost) -> str:
    code, _, detail = host.trouble.partition(" ")
    until = (
        f" It asked to be left alone until {moment(host.retry_at)}." if host.retry_at > time.time() else ""
    )
    return (reasons.sentence(code, detail) + until).strip()

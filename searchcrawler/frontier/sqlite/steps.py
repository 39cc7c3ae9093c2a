"""The steps of an exchange. Each runs inside its caller's transaction."""

import json
from sqlite3 import Connection
from zlib import crc32

from searchcrawler.frontier.interface import MAX_TRIES
from searchcrawler.frontier.records import Discovery, Lease, Outcome, Release, Status
from searchcrawler.urls.normalize import host_of

REQUEUE = "status = 'queued', lane = 'ready', reason = '', detail = ''"
_OWN_HOST = "host = (SELECT host FROM leases WHERE id = :lease AND worker = :worker AND busy)"


def key_of(url: str) -> int:
    """A host's keys lie side by side, so one page's links change few pages of the file."""
    return crc32(host_of(url).encode()) >> 17 << 32 | crc32(url.encode())


def admit(db: Connection, found: Discovery, now: float) -> None:
    keys = {url: key_of(url) for url in found.urls}
    alike = db.execute(
        "SELECT url, id, status, reason, tries, depth, sitemap, found_on, request, seed = ? OR seed IN active_seeds"
        " FROM urls WHERE key IN (SELECT value FROM json_each(?))",
        (found.seed, json.dumps(list(keys.values()))),
    )
    known = [row for row in alike if row[0] in keys]
    known_urls = {row[0] for row in known}
    status, lane = (Status.SKIPPED, None) if found.refusal else (Status.QUEUED, "ready")
    origin = (found.seed, found.depth, found.found_on, found.hops, found.request)
    shared = (status.value, lane, found.refusal, *origin, found.sitemap, int(now), int(now))
    db.executemany(
        "INSERT INTO urls (url, key, host, status, lane, reason, seed, depth, found_on, hops, request,"
        " sitemap, entered, updated) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(url, key, host_of(url), *shared) for url, key in keys.items() if url not in known_urls],
    )
    if found.refusal:
        return
    for _, url_id, status, reason, tries, depth, sitemap, found_on, request, seed_is_active in known:
        is_sitemap_now = (
            found.sitemap and not sitemap and depth and status not in (Status.INDEXED, Status.REDIRECT)
        )
        has_new_request = request != found.request and (found_on == found.found_on or not found.depth)
        taken_over = (
            is_sitemap_now
            or has_new_request
            or not seed_is_active
            or (found.depth_matters and found.depth < depth)
        )
        if taken_over:
            db.execute(
                "UPDATE urls SET seed = ?, depth = ?, found_on = ?, hops = ?, request = ?,"
                " sitemap = sitemap OR ?, tries = 0, again = status = 'fetching' WHERE id = ?",
                (*origin, bool(is_sitemap_now), url_id),
            )
        reopened = reason in found.reopen and tries < MAX_TRIES
        if (taken_over or reopened) and status != Status.FETCHING:
            db.execute(f"UPDATE urls SET {REQUEUE}, updated = ? WHERE id = ?", (int(now), url_id))


def mark_sent(db: Connection, worker: str, lease: int, at: float) -> None:
    values = {"worker": worker, "lease": lease, "at": at}
    db.execute(f"UPDATE hosts SET last_sent = max(last_sent, :at) WHERE {_OWN_HOST}", values)
    db.execute("UPDATE leases SET unsent = 0 WHERE id = :lease AND worker = :worker", values)


def release(db: Connection, worker: str, release: Release, now: float) -> None:
    changes = "delay = coalesce(:delay, delay), concurrency = coalesce(:concurrency, concurrency)"
    values = {
        "worker": worker,
        "lease": release.lease,
        "delay": release.delay,
        "concurrency": release.concurrency,
    }
    if health := release.health:
        changes += (
            ", strikes = :strikes, down = :down, trouble = :trouble,"
            " backoff_until = max(backoff_until, :backoff_until), retry_at = max(retry_at, :retry_at)"
        )
        values |= {
            "strikes": health.consecutive_failures,
            "down": health.down,
            "trouble": health.error,
            "backoff_until": health.backoff and now + health.backoff,
            "retry_at": health.retry_after and now + health.retry_after,
        }
    db.execute(f"UPDATE hosts SET {changes} WHERE {_OWN_HOST}", values)
    db.execute("UPDATE leases SET busy = 0, unsent = 0 WHERE id = :lease AND worker = :worker", values)


def finish(db: Connection, worker: str, outcome: Outcome, now: float) -> None:
    if not db.execute("DELETE FROM leases WHERE id = ? AND worker = ?", (outcome.lease, worker)).rowcount:
        return
    ended = outcome.status != Status.QUEUED
    lane = None if ended else "retry" if outcome.retry_in else "ready"
    state = (outcome.status.value, outcome.reason, outcome.detail, outcome.tries, lane)
    db.execute(
        "UPDATE urls SET status = ?, reason = ?, detail = ?, tries = ?, lane = ?, due = ?,"
        " visited = visited OR ?, updated = ? WHERE id = ?",
        (*state, now + outcome.retry_in if outcome.retry_in else None, ended, int(now), outcome.lease),
    )
    db.execute(f"UPDATE urls SET {REQUEUE}, again = 0 WHERE id = ? AND again", (outcome.lease,))
    if not outcome.fetched:
        db.execute("UPDATE run SET fetched = fetched - 1")
    if outcome.counter:
        db.execute(
            "INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            (outcome.counter,),
        )


def abandon(db: Connection, worker: str, now: float) -> None:
    """Forget a worker and take its leases back. Their requests may have left a moment ago."""
    db.execute(
        "UPDATE hosts SET last_sent = ? WHERE host IN (SELECT host FROM leases WHERE worker = ? AND unsent)",
        (now, worker),
    )
    db.execute(
        f"UPDATE urls SET {REQUEUE}, again = 0 WHERE id IN (SELECT id FROM leases WHERE worker = ?)",
        (worker,),
    )
    count = db.execute("DELETE FROM leases WHERE worker = ?", (worker,)).rowcount
    db.execute("UPDATE run SET fetched = fetched - ?", (count,))
    db.execute("DELETE FROM workers WHERE name = ?", (worker,))


def lease(db: Connection, worker: str, want: int, now: float) -> list[Lease]:
    db.execute("UPDATE urls SET lane = 'ready' WHERE lane = 'retry' AND due <= ?", (now,))
    leases: list[Lease] = []
    while len(leases) < want:
        turn = db.execute(
            "SELECT host, strikes FROM hosts WHERE ready_at <= ? ORDER BY ready_at LIMIT 1", (now,)
        ).fetchone()
        if not turn:
            break
        host, strikes = turn
        url_id, url, seed, depth, hops, sitemap, tries, visited, request, seed_is_active = db.execute(
            "SELECT id, url, seed, depth, hops, sitemap, tries, visited, request, seed IN active_seeds"
            " FROM urls WHERE host = ? AND lane = 'ready' ORDER BY depth, id LIMIT 1",
            (host,),
        ).fetchone()
        if not seed_is_active:
            db.execute(
                "UPDATE urls SET lane = 'shelf' WHERE host = ? AND lane = 'ready' AND seed NOT IN active_seeds",
                (host,),
            )
            continue
        db.execute(
            "UPDATE urls SET status = 'fetching', lane = NULL, updated = ? WHERE id = ?", (int(now), url_id)
        )
        db.execute("INSERT INTO leases (id, worker, host) VALUES (?, ?, ?)", (url_id, worker, host))
        leases.append(
            Lease(url_id, url, seed, depth, hops, bool(sitemap), tries, bool(visited), strikes, request)
        )
    return leases

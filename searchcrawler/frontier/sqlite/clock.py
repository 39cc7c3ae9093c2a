"""The frontier's clock, which times delays, retries and heartbeats. Setting the machine's clock does not move it.

It advances by the system's uptime. Across a reboot, or on a system that does not name its boots, it advances
by the wall clock, but never goes back.
"""

import time
from functools import cache
from pathlib import Path
from sqlite3 import Connection


@cache
def _boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return ""


def _reading(db: Connection) -> tuple[float, float, str, float]:
    then, wall_then, boot_then, uptime_then = db.execute(
        "SELECT clock, wall, boot, uptime FROM run"
    ).fetchone()
    wall, boot = time.time(), _boot_id()
    uptime = time.clock_gettime(time.CLOCK_BOOTTIME) if boot else 0.0  # it counts time asleep too
    elapsed = uptime - uptime_then if boot and boot == boot_then else wall - wall_then
    return then + max(0.0, elapsed), wall, boot, uptime


def read(db: Connection) -> float:
    return _reading(db)[0]


def advance(db: Connection) -> float:
    """Read the clock and save the reading. A transaction that stores a time must use this."""
    reading = _reading(db)
    db.execute("UPDATE run SET clock = ?, wall = ?, boot = ?, uptime = ?", reading)
    return reading[0]

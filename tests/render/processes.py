"""The processes that a test has started, from Linux's /proc."""

from contextlib import suppress
from pathlib import Path


def _state_and_parent(pid):
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return state, int(parent)
    return "Z", 0


def is_running(pid):
    return _state_and_parent(pid)[0] != "Z"


def descendants(pid):
    """Each with its command line."""
    parents = {int(path.name): _state_and_parent(path.name)[1] for path in Path("/proc").glob("[0-9]*")}
    found, commands = [pid], {}
    for one in found:
        found += [child for child, parent in parents.items() if parent == one]
    for one in found[1:]:
        with suppress(OSError):
            commands[one] = Path(f"/proc/{one}/cmdline").read_text()
    return commands

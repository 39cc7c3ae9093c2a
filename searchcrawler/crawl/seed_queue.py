"""The seeds that a spider's `start` yields, which may be slow or endless."""

import asyncio

_MOST_WAITING = 10_000


class SeedQueue:
    def __init__(self) -> None:
        self.waiting: list[tuple[str, str]] = []  # each URL with its encoded request
        self.is_closed = False  # no more will come
        self._has_room = asyncio.Event()

    async def put(self, url: str, request: str) -> None:
        self.waiting.append((url, request))
        if len(self.waiting) >= _MOST_WAITING:
            self._has_room.clear()
            await self._has_room.wait()

    def take(self) -> dict[str, str]:
        taken, self.waiting = dict(self.waiting), []
        self._has_room.set()
        return taken

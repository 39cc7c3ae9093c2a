"""Saves analysing a page again when the link pass changes only its signals."""

import msgspec
import zstandard

from searchcrawler.index.document import own_fields
from searchcrawler.page import Page

_BUDGET_BYTES = 24_000_000  # several thousand pages; those past it are analysed twice
_ENTRY_BYTES = 400
_decode = msgspec.msgpack.Decoder(dict[str, str]).decode


class FieldMemo:
    def __init__(self) -> None:
        self._packed: dict[tuple[str, ...], bytes] = {}
        self._room = _BUDGET_BYTES

    def own_fields(self, page: Page) -> dict[str, str]:
        key = page.url, page.digest, page.title, page.lang
        if packed := self._packed.get(key):
            return _decode(zstandard.decompress(packed))
        fields = own_fields(page)
        if page.digest and self._room > 0:
            # The compressor's buffer is as large as its input, so keep a copy of the right size.
            packed = self._packed[key] = bytes(
                memoryview(zstandard.compress(msgspec.msgpack.encode(fields), 1))
            )
            self._room -= len(packed) + _ENTRY_BYTES
        return fields

"""Follows the edits of a settings file while searches go on."""

import logging
import os
import threading
import time

from searchcrawler.config.search_settings import SearchSettings
from searchcrawler.config.settings_file import SettingsFile, content_of, load_settings
from searchcrawler.errors import SearchcrawlerError
from searchcrawler.utils.terminal import printable

_SAVING_SECONDS = 0.05  # an editor empties or moves a file before it writes the new one


class LiveSettings:
    def __init__(self, file: SettingsFile) -> None:
        self._file = file
        self._content, self._search = file.content, file.search
        self._lock = threading.Lock()

    def search(self) -> SearchSettings:
        """What the file says now, or last said while it was valid. The same object until that changes."""
        if not self._file.is_followed:
            return self._search
        with self._lock:
            # By its content, as two quick edits can leave a file with the same time.
            if (content := content_of(self._file.path)) != self._content:
                if not content:
                    time.sleep(_SAVING_SECONDS)
                self._reload()
            return self._search

    def _reload(self) -> None:
        path = self._file.path
        self._content = content_of(path)
        try:
            search = (
                load_settings(path).search
                if os.path.lexists(path) or self._file.is_named
                else SearchSettings()
            )
        except SearchcrawlerError as error:
            message = f"{error} Until then, the former synonyms and pins hold."
            logging.getLogger(__name__).warning("%s", printable(message))
        else:
            self._search = self._search if search == self._search else search

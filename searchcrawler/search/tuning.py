"""The owner's synonyms and pins, ready for searching."""

from collections.abc import Sequence
from itertools import chain

from searchcrawler.config.live_settings import LiveSettings
from searchcrawler.config.search_settings import SearchSettings
from searchcrawler.config.settings_file import SettingsFile
from searchcrawler.search.analyzed_query import analyze_all
from searchcrawler.search.pins import Pins
from searchcrawler.search.query import Query
from searchcrawler.search.synonyms import Thesaurus

_SHORTEST_START = 2  # letters


class Tuning:
    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings
        self.thesaurus = Thesaurus(settings.synonyms)
        self.pins = Pins(settings.pins, self.thesaurus)

    def is_finished(self, query: Query, stemmers: Sequence[str]) -> bool:
        """Whether it is pinned or ends in a term. Its last word is then whole, even if no page has it."""
        analyses = analyze_all(query, stemmers, self.thesaurus).values() if self.settings.synonyms else ()
        ends_in_term = any(unit.is_term for analyzed in analyses for unit in analyzed.loose[-1:])
        return ends_in_term or bool(self.pins.urls_for(query, stemmers))

    def completed(self, query: Query) -> str:
        """The query with the pin or term that its longest ending begins, or "". No page need have that word."""
        for part in query.parts:
            if len(ending := query.text[part.start :].lower()) >= _SHORTEST_START:
                terms = chain(self.settings.pins, *self.settings.synonyms)
                if term := next((one for one in terms if one.lower().startswith(ending)), None):
                    return query.text + term[len(ending) :]
        return ""


UNTUNED = Tuning(SearchSettings())


class LiveTuning:
    def __init__(self, file: SettingsFile | None) -> None:
        self._settings = LiveSettings(file or SettingsFile())
        self._tuning = UNTUNED

    def current(self) -> Tuning:
        tuning, settings = self._tuning, self._settings.search()
        if tuning.settings is not settings:
            tuning = self._tuning = Tuning(settings)
        return tuning

"""A Tantivy index: its schema, and our clauses in its terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import assert_never

import tantivy
from tantivy import Occur, Query

from searchcrawler.errors import StoreError
from searchcrawler.index import document
from searchcrawler.index.clauses import (
    And,
    Boost,
    Clause,
    ConstantScore,
    Fuzzy,
    Or,
    Phrase,
    Prefix,
    Term,
    TermSet,
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)  # signed, as a delete by term takes it to be
    for detail, fields in (
        ("position", document.WITH_POSITIONS),
        ("freq", document.WITH_COUNTS),
        ("basic", document.WITH_PRESENCE),
    ):
        for field in fields:
            builder.add_text_field(field, tokenizer_name="whitespace", index_option=detail)
    for field in document.KEYWORDS:
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic", fast=field == "host")
    return builder.build()


SCHEMA = _schema()


def create_engine(folder: Path) -> tantivy.Index:
    folder.mkdir()
    tantivy.Index(SCHEMA, str(folder))
    return open_engine(folder)


def open_engine(folder: Path) -> tantivy.Index:
    engine = tantivy.Index.open(str(folder))
    engine.config_reader("manual")
    return engine


@contextmanager
def plain_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:  # Tantivy reports every failure as a ValueError
        raise StoreError(
            f"Cannot use the search index in {folder}: {str(error).splitlines()[0]}. "
            "Check the disk's free space. If the index is damaged, run: searchcrawler reindex"
        ) from None


def translate(clause: Clause) -> Query:
    match clause:
        case Term(field, token):
            return Query.term_query(SCHEMA, field, token, "freq")
        case Phrase(field, tokens, slop):
            return Query.phrase_query(SCHEMA, field, list(tokens), slop)
        case Prefix(field, start):
            return Query.fuzzy_term_query(SCHEMA, field, start, 0, prefix=True)
        case Fuzzy(field, token, edits):
            return Query.fuzzy_term_query(SCHEMA, field, token, edits)
        case TermSet(field, tokens):
            return Query.const_score_query(Query.term_set_query(SCHEMA, field, tokens), 0)
        case Boost(inner, factor):
            return Query.boost_query(translate(inner), factor)
        case ConstantScore(inner, score):
            return Query.const_score_query(translate(inner), score)
        case Or(clauses, at_least):
            return Query.boolean_query(_each(Occur.Should, clauses), at_least)
        case And(clauses, bonuses, excluded):
            return Query.boolean_query(
                _each(Occur.Must, clauses) + _each(Occur.Should, bonuses) + _each(Occur.MustNot, excluded)
            )
    assert_never(clause)


def _each(occur: Occur, clauses: tuple[Clause, ...]) -> list[tuple[Occur, Query]]:
    return [(occur, translate(clause)) for clause in clauses]

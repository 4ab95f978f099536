"""Solved links as JSON-LD: a triple for each accepted link, and a verdict on each candidate."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.db.models import QuerySet

from games.catalog.models import Game
from games.datasets.labels import decided_by
from games.datasets.links import FIELDS, links_of, takes_typed_words
from games.datasets.reading import Tick, task_rows
from games.inference.state import Status
from games.tables.json_formats import write_list
from games.tasks.models import Task

# Not any scheme, or "Re:Zero" would be one.
IRI = re.compile(r'(\w+://|(urn|doi|tag|info|ark|geo):)[^\s\0-\x1f<>"{}|\\^`]+', re.IGNORECASE)
RDF, XSD = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2001/XMLSchema#"
RELATION = "http://purl.org/dc/terms/relation"  # claims no more than that the two are related
CONTEXT = {  # no prefixes: they would rewrite an IRI that starts like one
    "Statement": f"{RDF}Statement",
    **{part: f"{RDF}{part}" for part in ("subject", "predicate", "object")},
    "task": "http://purl.org/dc/terms/identifier",
    "accepted": "urn:gwap:accepted",
    "score": {"@id": "urn:gwap:score", "@type": f"{XSD}double"},
    "decidedBy": "urn:gwap:decidedBy",
}
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_linked_data(game: Game, tasks: QuerySet[Task], path: Path, tick: Tick) -> int:
    """Returns the number of verdicts."""
    opening = f'{{"@context":{encode(CONTEXT)},"@graph":'
    return write_list(opening, verdicts(game, tasks, tick), path)


def verdicts(game: Game, tasks: QuerySet[Task], tick: Tick) -> Iterator[str]:
    kind, typed = game.kind, takes_typed_words(game)
    fields = [*FIELDS, "decided", "accepted", "data"]
    for *task, decided, accepted, data in task_rows(tasks, fields, tick):
        name, status, _, truth, *_ = task
        if status != Status.SOLVED:
            continue
        given = {column: data.get(column) for column in game.columns}
        own = f"urn:gwap:task:{game.slug}:{quote(name, safe='')}"
        subject = {"@id": iri(given.get("subject")) or iri(name) or own}
        predicate = iri(given.get("predicate")) or RELATION
        for _, candidate, _, score, chosen, _ in links_of(kind, *task):
            if typed and not chosen:  # nobody judged it: one player typed it
                continue
            target = {"@id": candidate} if iri(candidate) and not typed else candidate
            yield encode(
                {
                    "@type": "Statement",
                    "task": name,
                    # A property of the nested subject is what asserts the link itself.
                    "subject": subject | {predicate: target} if chosen else subject,
                    "predicate": {"@id": predicate},
                    "object": target,
                    "accepted": chosen,
                    "score": score,
                    "decidedBy": decided_by(truth, decided, accepted),
                }
            )


def iri(text: Any) -> str:
    return text if isinstance(text, str) and IRI.fullmatch(text) else ""

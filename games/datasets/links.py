"""The links table: one row for each candidate of each task, or each word typed for it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.db.models import QuerySet

from games.catalog.models import Game
from games.datasets.labels import Tick, decided_by, task_rows
from games.inference.questions.base import Question
from games.inference.state import NONE, Status
from games.tables.writing import Cell, Table, write_list
from games.tasks.models import Task

COLUMNS = {
    "task": str,
    "candidate": str,
    "rank": int,
    "score": float,
    "chosen": bool,
    "status": str,
}
FIELDS = ["status", "label", "truth", "scores", "candidates"]

# Only known schemes count, or the title "Re:Zero" would be taken for an IRI.
IRI = re.compile(r'(\w+://|(urn|doi|tag|info|ark|geo):)[^\s\0-\x1f<>"{}|\\^`]+', re.IGNORECASE)
RDF, XSD = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2001/XMLSchema#"
RELATION = "http://purl.org/dc/terms/relation"  # It claims only that the two are related.
CONTEXT = {  # It has no prefixes, since they would rewrite an IRI that starts like one.
    "Statement": f"{RDF}Statement",
    **{part: f"{RDF}{part}" for part in ("subject", "predicate", "object")},
    "task": "http://purl.org/dc/terms/identifier",
    "accepted": "urn:gwap:accepted",
    "score": {"@id": "urn:gwap:score", "@type": f"{XSD}double"},
    "decidedBy": "urn:gwap:decidedBy",
}
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def links_table(game: Game, tasks: QuerySet[Task], tick: Tick) -> Table:
    kind = game.kind
    rows = (link for task in task_rows(tasks, FIELDS, tick) for link in links_of(kind, task))
    return Table(list(COLUMNS), rows, list(COLUMNS.values()))


def links_of(kind: Question, task: Any) -> Iterator[list[Cell]]:
    won = task.label if task.status == Status.SOLVED and task.label != NONE else ""
    # An expert's word may be one that no player typed. "None of these" is no link.
    scores = ({won: 0.0} if won else {}) | task.scores
    scores.pop(NONE, None)
    chosen = kind.name(won) if won else None
    ranking = sorted(kind.ranking(scores, task.candidates), key=lambda o: (-o[1], o[0] != chosen))
    for rank, (name, score) in enumerate(ranking, 1):
        yield [task.name, name, rank, None if task.truth else score, name == chosen, task.status]


def write_linked_data(game: Game, tasks: QuerySet[Task], path: Path, tick: Tick) -> int:
    """Returns the number of verdicts."""
    opening = f'{{"@context":{encode(CONTEXT)},"@graph":'
    return write_list(opening, verdicts(game, tasks, tick), path)


def verdicts(game: Game, tasks: QuerySet[Task], tick: Tick) -> Iterator[str]:
    kind, typed = game.kind, game.kind.typed_words
    for task in task_rows(tasks, [*FIELDS, "decided", "accepted", "data"], tick):
        if task.status != Status.SOLVED:
            continue
        given = {column: task.data.get(column) for column in game.columns}
        own = f"urn:gwap:task:{game.slug}:{quote(task.name, safe='')}"
        subject = {"@id": iri(given.get("subject")) or iri(task.name) or own}
        predicate = iri(given.get("predicate")) or RELATION
        for _, candidate, _, score, chosen, _ in links_of(kind, task):
            if typed and not chosen:  # Nobody judged this word: one player typed it.
                continue
            target = {"@id": candidate} if iri(candidate) and not typed else candidate
            yield encode(
                {
                    "@type": "Statement",
                    "task": task.name,
                    # A property of the nested subject is what asserts the link itself.
                    "subject": subject | {predicate: target} if chosen else subject,
                    "predicate": {"@id": predicate},
                    "object": target,
                    "accepted": chosen,
                    "score": score,
                    "decidedBy": decided_by(task),
                }
            )


def iri(text: Any) -> str:
    return text if isinstance(text, str) and IRI.fullmatch(text) else ""

"""A bundle's data card: a README whose header Hugging Face reads."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from textwrap import indent

from django.db.models import Count, Max, Min
from django.template.loader import render_to_string
from django.utils import translation

from games.audits.checks import audit_of
from games.catalog.days import today
from games.datasets.bundle_tables import flagged_tasks, hides_words, shared_cards, shared_tasks
from games.datasets.glossary import TABLES, meaning
from games.datasets.models import Publication
from games.datasets.publishing import credits_of
from games.inference.questions import Question
from games.inference.state import Status
from games.tables.writing import Table

MOST_LABELS = 30
MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$!@]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.")
# For any other licence, Hugging Face takes the SPDX id.
HUB_LICENCES = {"ODC-By-1.0": "odc-by", "ODbL-1.0": "odbl"}


def plain(text: str) -> str:
    """On one line, and never Markdown or HTML: players choose their own credit."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def data_card(
    publication: Publication,
    tables: Mapping[str, Table],
    rows: Mapping[str, int],
    files: Sequence[str],
    folders: Mapping[str, int],
) -> str:
    game, licence = publication.game, publication.licence
    kind, audit = game.kind, audit_of(game)
    solved = shared_tasks(game).filter(status=Status.SOLVED)
    labels = solved.values_list("label").annotate(n=Count("pk")).order_by("-n", "label")
    statuses = Counter(dict(shared_tasks(game).values_list("status").annotate(Count("pk"))))
    cards = shared_cards(game).exclude(round__number=None)
    by_label = audit.by_label.items() if audit else ()
    context = {
        "game": game,
        "publication": publication,
        "title": json.dumps(game.name, ensure_ascii=False),
        "hub_licence": HUB_LICENCES.get(licence, licence.lower()),
        "name": plain(game.name),
        "question": plain(game.question),
        "description": "\n\n".join(map(plain, re.split(r"\n\s*\n", game.description))),
        "creator": plain(publication.creator),
        "citation": indent("\n".join(publication.citation.splitlines()), "    "),
        "today": today(),
        "span": game.rounds.aggregate(first=Min("closed_at"), last=Max("closed_at")),
        "statuses": {status.value: statuses[status] for status in Status},
        "by_experts": solved.filter(accepted=False).exclude(truth="", decided=False).count(),
        "accepted": solved.filter(accepted=True).count(),
        "withdrawn": game.tasks.filter(status=Status.WITHDRAWN).count(),
        "flagged": flagged_tasks(game).count(),
        "players": cards.aggregate(n=Count("player", distinct=True))["n"],
        "excluded": game.participants.filter(excluded=True).count(),
        "rows": rows,
        "labels": [(plain(kind.name(label)), n) for label, n in labels[:MOST_LABELS]],
        "most_labels": MOST_LABELS,
        "audit": audit,
        "audit_by_label": [(plain(name), accuracy) for name, accuracy in by_label],
        "hides_words": hides_words(publication),
        "files": files,
        "folders": folders,
        "tables": [(what, TABLES[what], columns_of(kind, what, tables[what])) for what in tables],
        "credits": list(map(plain, credits_of(game))),
    }
    with translation.override("en"):
        text = render_to_string("datasets/card.md", context)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def columns_of(kind: Question, what: str, table: Table) -> list[tuple[str, str]]:
    columns = zip(table.header, table.types, strict=True)
    return [
        (plain(column), meaning(kind, what, column, cell_type)) for column, cell_type in columns
    ]

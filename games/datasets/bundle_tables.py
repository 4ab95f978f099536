"""The tables as a bundle has them, which is less than the game's staff can export."""

from copy import copy

from django.db.models import Case, F, Q, QuerySet, When

from games.catalog.models import Game
from games.datasets.answers import answers_table, counted_cards
from games.datasets.labels import Tick, item_kinds, labels_table, unwatched
from games.datasets.links import links_table
from games.datasets.models import Publication
from games.db.rows import read_rows
from games.inference.state import Status
from games.rounds.models import Card
from games.tables.writing import Table
from games.tasks.models import NEEDS_REVIEW, Task
from games.tasks.places import Place, hides_place

# What these tasks show may be unsuitable. Any decision of a reviewer clears a task's flags.
UNFIT = Q(status=Status.WITHDRAWN) | Q(flags__gt=0)


def shared_game(publication: Publication) -> Game:
    """The game, as if it had only the chosen columns, and no places unless players see one."""
    game = copy(publication.game)
    game.columns = [column for column in game.columns if column in publication.columns]
    if Place.name in game.item_kinds and not shows_any_place(game):
        game.item_kinds = [kind for kind in game.item_kinds if kind != Place.name]
    return game


def shows_any_place(game: Game) -> bool:
    if game.show_place:
        return True
    bare = game.tasks.filter(text="", image="", items__has_key=Place.name)
    rows = read_rows(Task, ["items"], bare.values_list("pk", flat=True))
    return any(not hides_place(game, "", "", items) for _, items in rows)


def shared_tasks(game: Game) -> QuerySet[Task]:
    return game.tasks.exclude(UNFIT)


def shared_cards(game: Game) -> QuerySet[Card]:
    return counted_cards(game).filter(task__flags=0).exclude(task__status=Status.WITHDRAWN)


def flagged_tasks(game: Game) -> QuerySet[Task]:
    # NEEDS_REVIEW is the condition of an index.
    return game.tasks.filter(NEEDS_REVIEW, flags__gt=0)


def hides_words(publication: Publication) -> bool:
    return publication.game.kind.typed_words and not publication.all_words


def shared_tables(publication: Publication, tick: Tick = unwatched) -> dict[str, Table]:
    """They have no times, by which someone who saw a person play could find their pseudonym."""
    game = shared_game(publication)
    labels = labels_table(game, shared_tasks(game), tick, public=True)
    cards = shared_cards(game)
    hidden = ["solved_at"]
    if not publication.media:  # Whoever knows a file's name can fetch it from the site.
        hidden += ["image_file", *(f"{k.name}_file" for k in item_kinds(game) if k.has_file)]
    if hides_words(publication):
        hidden += game.kind.export_columns
        labels = labels._replace(
            rows=(r if r[2] == Status.SOLVED else [r[0], None, *r[2:]] for r in labels.rows)
        )
        agreed = Q(task__status=Status.SOLVED, label=F("task__label"))
        cards = cards.annotate(said=Case(When(agreed, then="label")))
    tables = {
        "labels": labels.without(hidden),
        "answers": answers_table(game, cards, tick).without(["answered_at", "expert_label"]),
    }
    if game.kind.has_links and not hides_words(publication):
        tables["links"] = links_table(game, shared_tasks(game), tick)
    return tables

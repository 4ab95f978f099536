"""Making a bundle public. Labels are the answers to controls, so only a finished game's is."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils import timezone

from games.audits.checks import counted_checks
from games.catalog.models import Game, locked_game
from games.catalog.plurals import counted
from games.datasets.bundle_tables import flagged_tasks
from games.datasets.models import Export, Publication
from games.design.settings_file import dump_settings
from games.inference.decisions import Verb
from games.inference.state import Status
from games.players.models import Player

CHOICES = ["licence", "creator", "url", "citation", "columns", "media", "all_words"]


def is_finished(game: Game) -> bool:
    return game.state != Game.State.DRAFT and game.tasks_solved > 0 and not game.tasks_open


def credits_of(game: Game) -> list[str]:
    """In an order that says nothing of who is which worker."""
    counted = game.participants.filter(excluded=False, rounds__gt=0).values("player")
    players = Player.objects.filter(pk__in=counted, erased=False).exclude(credit="")
    return sorted(set(players.values_list("credit", flat=True)), key=lambda n: (n.casefold(), n))


def basis_of(publication: Publication) -> str:
    """Changes when a bundle would: with labels, flags, credits, the audit or what was chosen."""
    game = publication.game
    marks = [
        *(game.last_seq, game.revision, game.tasks_open, game.tasks_solved),
        game.decisions.aggregate(last=Max("pk")),
        sorted(game.participants.filter(excluded=True).values_list("pk", flat=True)),
        flagged_tasks(game).count(),
        sum(1 + times for times in counted_checks(game).values_list("corrections", flat=True)),
        dump_settings(game),
        credits_of(game),
        *(getattr(publication, name) for name in CHOICES),
    ]
    return sha256(repr(marks).encode()).hexdigest()


def obstacle(publication: Publication, bundle: Export | None) -> str:
    """Why the bundle cannot be published, if it cannot."""
    if not is_finished(publication.game):
        return "The game is not finished, and its labels are the answers to its controls."
    if not publication.licence:
        return "Choose a licence, then write the bundle."
    if not bundle or not bundle.basis:
        return "Write the bundle first."
    if bundle.basis != basis_of(publication):
        return "The game, its credits or your choices have changed. Write the bundle again."
    return ""


def publish(bundle: Export) -> None:
    """Raises ValidationError. Pauses the game, so that no round is dealt on known controls."""
    with locked_game(bundle.game_id) as game:
        publication = Publication.of(game)
        if reason := obstacle(publication, bundle):
            raise ValidationError(reason)
        publication.bundle, publication.published_at = bundle, timezone.now()
        publication.last_seq = game.last_seq
        publication.save(update_fields=["bundle", "published_at", "last_seq"])
        game.state = Game.State.PAUSED
        game.save()


class Unfit(NamedTuple):
    """How many of the tasks that a bundle holds would be left out of a new one."""

    withdrawn: int = 0
    flagged: int = 0

    @property
    def in_words(self) -> str:
        """Empty if there are none."""
        counts = {"since withdrawn": self.withdrawn, "flagged and not reviewed": self.flagged}
        return " and ".join(f"{counted(n, 'task')} {why}" for why, n in counts.items() if n)


def unfit_in(bundle: Export) -> Unfit:
    if not bundle.last_task:  # The export is not a bundle, or is not written yet.
        return Unfit()
    game, left_out = bundle.game, set(bundle.left_out)
    # Through the decisions, since no index leads to the withdrawn tasks of a large game.
    withdrawals = game.decisions.filter(verb=Verb.WITHDRAW, task__status=Status.WITHDRAWN)

    def count_held(task_ids: Iterable[int]) -> int:
        return sum(pk <= bundle.last_task for pk in set(task_ids) - left_out)

    return Unfit(
        withdrawn=count_held(withdrawals.values_list("task", flat=True)),
        flagged=count_held(flagged_tasks(game).values_list("pk", flat=True)),
    )


def published_warning(game: Game) -> str:
    """What the staff must be told for as long as anyone can download an unfit task."""
    bundle = Publication.of(game).bundle
    if bundle and (unfit := unfit_in(bundle).in_words) and bundle == public_bundle(game):
        return f"The published bundle holds {unfit}, and anyone can still download it."
    return ""


def withdraw(game: Game) -> None:
    Publication.objects.filter(game=game).update(bundle=None)


def public_bundle(game: Game) -> Export | None:
    """None from the moment that a task is added or reopened, until a designer publishes again."""
    if not is_finished(game):
        return None
    publication = Publication.of(game)
    return publication.bundle if publication.last_seq == game.last_seq else None

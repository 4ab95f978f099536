from typing import Any

from django.dispatch import receiver

from games.aggregation.jobs import recompute_game, recompute_in_turn
from games.aggregation.scoring import score_round
from games.catalog.models import Game, labels_changed
from games.jobs.queue import enqueue
from games.rounds.models import Card, Round
from games.rounds.signals import round_closed, rounds_merged


@receiver(round_closed)
def update_scores(round: Round, cards: list[Card], **_: Any) -> None:
    score_round(round, cards)


@receiver(rounds_merged)
def rescore_merged_history(game: Game, changes_scores: bool, **_: Any) -> None:
    if changes_scores:
        recompute_in_turn(game)


@receiver(labels_changed)
def rescore_with_new_labels(game: Game, **_: Any) -> None:
    """A posterior depends on every label that could have been given."""
    if game.rule.learns and game.rounds.exists():
        enqueue(recompute_game, game.pk)

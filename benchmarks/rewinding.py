"""Undoing play, so that every measured round meets the same game."""

from collections.abc import Iterable

from django.db import connection, models, transaction

from games.aggregation.scoring import cards_of_tasks, mark_cards, solution
from games.catalog.models import Game
from games.players.models import Crowd, Participant
from games.rewards.points import pay_rounds
from games.rounds.models import Card
from games.tasks.models import Task


def mark(statistics: bool) -> None:
    """Keep a copy of the rows that play changes."""
    with connection.cursor() as cursor:
        if statistics and connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")  # as autovacuum would; nothing does so on SQLite
        for model in (Game, Task, Participant, Crowd):
            table = model._meta.db_table
            cursor.execute(f"CREATE TEMPORARY TABLE saved_{table} AS SELECT * FROM {table}")
            cursor.execute(f"CREATE UNIQUE INDEX saved_{table}_id ON saved_{table} (id)")


@transaction.atomic
def rewind() -> int:
    """Undo the one round closed since `mark`, and return how many answers it had stored."""
    game = Game.objects.get()
    restore(Game, [game.pk])
    game.refresh_from_db()
    round = game.rounds.get(number__gt=game.rounds_closed)
    tasks = list(round.cards.values_list("task", flat=True))
    opens = list(round.cards.filter(control=False).values_list("task", flat=True))
    answers = round.cards.exclude(label="").count()
    round.delete()
    restore(Task, tasks)
    solutions = {task.pk: solution(task) for task in Task.objects.filter(pk__in=opens)}
    pay_rounds(game, mark_cards(game, cards_of_tasks(opens), solutions))
    # A rule that learns has also changed the crowd, and the others who answered these tasks.
    restore(Crowd, Crowd.objects.values_list("pk", flat=True))
    paid = list(Card.objects.filter(task__in=opens).values_list("player", flat=True))
    restore(Participant, game.participants.filter(player__in=paid).values_list("pk", flat=True))
    participant = game.participants.get(player=round.player_id)
    if not restore(Participant, [participant.pk]):
        participant.delete()
    # A refresh may have seen the round.
    game.participants.filter(player__in=[round.player_id, *paid]).update(unranked=True)
    return answers


def restore(model: type[models.Model], pks: Iterable[int]) -> int:
    table = model._meta.db_table
    columns = [f'"{field.column}"' for field in model._meta.fields if not field.primary_key]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {table} SET {', '.join(f'{c} = saved.{c}' for c in columns)} "
            f"FROM saved_{table} saved WHERE saved.id = {table}.id AND saved.id = %s",
            [[pk] for pk in pks],
        )
        return int(cursor.rowcount)

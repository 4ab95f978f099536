"""Refreshing a game's leaderboards. Only the players who are marked `unranked` are read."""

from contextlib import suppress
from itertools import accumulate
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet

from games.catalog.models import Game, locked_game
from games.db.compiled import Query
from games.db.rows import batches, insert_rows
from games.db.transactions import give_way
from games.jobs.queue import enqueue, periodic, subjects_of, upkeep
from games.jobs.retrying import retried_as_job
from games.players.models import Participant
from games.rewards.attendance import recount_attendance
from games.rewards.leaderboards import ALL_TIME, Span, spans
from games.rewards.models import Board, Rung, Standing

PLAYERS_AT_ONCE = 500
FEWEST_TO_LEAD = 5  # Leading a board earns a badge only among so many players.


def wanted_boards(game: Game) -> dict[str, Span]:
    return {span.key: span for span in spans(game.events.all()).values()}


def refresh(game: Game) -> None:
    """Takes the game's lock for a few players at a time, so that play goes on in between."""
    for board, span in open_boards(game).items():
        if not board.started:
            start(game, board, span)
    while True:
        with locked_game(game.pk) as game:
            boards = open_boards(game)
            waiting = game.participants.filter(unranked=True).values_list("pk", flat=True)
            ids = list(waiting[:PLAYERS_AT_ONCE])
            store_standings(boards, ids)
            if len(ids) < PLAYERS_AT_ONCE:
                contested = (ALL_TIME, spans()["week"]) if game.show_leaderboards else ()
                for board, span in boards.items():
                    rungs = store_rungs(board)
                    if span in contested and board.started:
                        reward_leader(board, rungs)
                return
        give_way()


def open_boards(game: Game) -> dict[Board, Span]:
    """Drop the boards whose time is over, and make the new ones."""
    wanted, boards = wanted_boards(game), list(game.boards.all())
    if {board.span for board in boards} != wanted.keys():
        with locked_game(game.pk):
            game.boards.exclude(span__in=wanted).delete()
            boards = [game.boards.get_or_create(span=key)[0] for key in wanted]
    return {board: wanted[board.span] for board in boards}


def start(game: Game, board: Board, span: Span) -> None:
    """Mark the players who belong on a new board."""
    # The all-time board starts once for each time zone, which decides the streaks too.
    # It marks everyone, for the last ten rounds as well.
    everyone = span == ALL_TIME
    players = list(game.participants.values_list("player", flat=True)) if everyone else []
    if span.moments:
        rounds = game.rounds.filter(active_at__gte=span.moments[0], active_at__lt=span.moments[1])
        players = sorted(set(rounds.values_list("player", flat=True)))
    for some in batches(players, PLAYERS_AT_ONCE):
        with locked_game(game.pk):
            if everyone:
                recount_attendance(game, some)
            else:
                game.participants.filter(player__in=some, unranked=False).update(unranked=True)
        if len(some) == PLAYERS_AT_ONCE:
            give_way()
    game.boards.filter(pk=board.pk).update(started=True)


def store_standings(boards: dict[Board, Span], ids: list[int]) -> None:
    Standing.objects.filter(participant__in=ids).delete()
    for board, span in boards.items():
        rows = [(board.pk, pk, points) for pk, points in points_of(ids, span=span) if points]
        insert_rows(Standing, ["board_id", "participant_id", "points"], rows)
    Participant.objects.filter(pk__in=ids).update(unranked=False)


@Query
def points_of(participant_ids: list[int], *, span: Span) -> QuerySet[Participant, Any]:
    return Participant.objects.filter(pk__in=participant_ids).values_list("pk", span.points())


def count_rungs(board: Board) -> dict[int, int]:
    """From the highest total down, how many players have at least that."""
    counts = dict(board.standings.order_by("-points").values_list("points").annotate(n=Count("*")))
    return dict(zip(counts, accumulate(counts.values()), strict=True))


def store_rungs(board: Board) -> dict[int, int]:
    rungs, stored = count_rungs(board), dict(board.rungs.values_list("points", "players"))
    board.rungs.filter(points__in=stored.keys() - rungs.keys()).delete()
    Rung.objects.bulk_create(
        [Rung(board=board, points=p, players=n) for p, n in rungs.items() - stored.items()],
        update_conflicts=True,
        unique_fields=["board", "points"],
        update_fields=["players"],
    )
    return rungs


def reward_leader(board: Board, rungs: dict[int, int]) -> None:
    if rungs and rungs[max(rungs)] == 1 and rungs[min(rungs)] >= FEWEST_TO_LEAD:
        leader = board.standings.filter(points=max(rungs)).values("participant")
        Participant.objects.filter(pk__in=leader, topped=False).update(topped=True)


@upkeep
def refresh_leaderboard(game_id: int) -> None:
    with suppress(Game.DoesNotExist):
        refresh(Game.objects.get(pk=game_id))


@periodic
def refresh_stale_leaderboards() -> None:
    """Boards go stale after play, at midnight and with their events. A close asks for no job."""
    games = (
        Game.objects.filter(rounds_closed__gt=0)
        .exclude(state=Game.State.DRAFT)
        .exclude(pk__in=subjects_of(refresh_leaderboard))
        .annotate(played=Exists(Participant.objects.filter(game=OuterRef("pk"), unranked=True)))
        .prefetch_related("boards", "events")
    )
    for game in games:
        with retried_as_job(refresh_leaderboard, game.pk):
            started = {board.span for board in game.boards.all() if board.started}
            if game.played or started != wanted_boards(game).keys():
                enqueue(refresh_leaderboard, game.pk)

"""A round, card by card."""

from typing import NamedTuple

from django.db.models import BigIntegerField, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods

from games.catalog.models import Game
from games.db.compiled import Query
from games.inference.state import Outcome
from games.play.identity import player_id
from games.play.pages import leave_for, page, visible_game
from games.rounds.answering import record_answer
from games.rounds.closing import close_if_over
from games.rounds.dealing import find_participant, has_nothing_left
from games.rounds.models import Card, Round
from games.rounds.reveal import reveal
from games.tasks.showing import SHOWN_FIELDS, in_words, shown_task

PASS_NAMES = {
    Outcome.SKIPPED.value: gettext_lazy("Skip"),
    Outcome.FLAGGED.value: gettext_lazy("Flag as unsuitable"),
    Outcome.BROKEN.value: gettext_lazy("It is broken"),
    Outcome.WITHDRAWN.value: gettext_lazy("Taken out of the game"),
}


class FirstAnswer(NamedTuple):
    """The answer that stands, to tell a player who sent a second one for the same card."""

    card_number: int
    words: str


@require_http_methods(["GET", "HEAD", "POST"])
def round_page(request: HttpRequest, slug: str, round_id: int) -> HttpResponse:
    if not (round := own_round(request, round_id)):
        # The round is not this browser's. Its cookie is gone, or the device has a new player.
        return leave_for(request, visible_game(slug).get_absolute_url())

    status, problem, first_answer = 200, "", None
    if request.method == "POST":
        form = request.POST
        try:
            position = int(form.get("position", ""))
            outcome = form.get("pass", Outcome.ANSWERED)
            if card := record_answer(round, position, outcome, form.getlist("label")):
                first_answer = FirstAnswer(position + 1, answer_in_words(round.game, card))
        except ValueError as error:
            status, problem = 422, getattr(error, "code", "invalid")
    close_if_over(round)
    if round.is_open:
        return card_page(request, round, status, problem, first_answer)
    participant = find_participant(round.game, round.player_id)
    return page(
        request,
        "result",
        address=address_to_show(round, first_answer),
        game=round.game,
        round=round,
        participant=participant,
        first_answer=first_answer,
        cut_short=round.position < round.size,
        seen_all=participant and has_nothing_left(round.game, participant),
        **reveal(round),
    )


def answer_in_words(game: Game, card: Card) -> str:
    if not card.label:
        return str(PASS_NAMES[card.outcome])
    return in_words(game.kind, card.label, card.task.candidates)


def round_address(round: Round) -> str:
    return f"{round.game.get_absolute_url()}rounds/{round.pk}/"


def address_to_show(round: Round, first_answer: FirstAnswer | None) -> str:
    """The round's address, or none if a redirect to it would lose the first answer's notice."""
    return "" if first_answer else round_address(round)


def own_round(request: HttpRequest, round_id: int) -> Round | None:
    if not 0 < round_id <= BigIntegerField.MAX_BIGINT:
        return None
    round = round_with_game.first(round_id)
    if round and round.player_id == player_id(request) and round.game.state != Game.State.DRAFT:
        return round
    return None


@Query
def round_with_game(round_id: int) -> QuerySet[Round]:
    return Round.objects.filter(pk=round_id, player__erased=False).select_related("game")


@Query
def current_and_next_card(round_id: int, position: int) -> QuerySet[Card]:
    """Load only the task's fields that are shown, so that a page cannot give away a control."""
    cards = Card.objects.filter(round=round_id, position__gte=position).select_related("task")
    return cards.only(*(f"task__{name}" for name in SHOWN_FIELDS)).order_by("position")[:2]


def card_page(
    request: HttpRequest,
    round: Round,
    status: int = 200,
    problem: str = "",
    first_answer: FirstAnswer | None = None,
) -> HttpResponse:
    game = round.game
    if not (cards := current_and_next_card(round.pk, round.position)):
        raise Http404
    item, *later = [shown_task(game, card.task) for card in cards]
    left = round.ends_at - timezone.now() if round.ends_at else None
    return page(
        request,
        "card",
        status,
        game=game,
        round=round,
        address=address_to_show(round, first_answer),
        action=round_address(round),
        milliseconds=0 if left is None else max(1, int(left.total_seconds() * 1000)),
        problem=problem,
        first_answer=first_answer,
        described=bool(item["text"]) or item["withdrawn"],
        **item,
        candidates=cards[0].task.candidates,
        next_image=later[0]["image"] if later else "",
    )

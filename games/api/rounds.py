"""A round, card by card. Until it closes, a client learns only the item on the screen."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PlayerEndpoint, Strict, valid
from games.api.errors import Conflict
from games.api.lobby import Item
from games.catalog.models import Game
from games.inference.questions.base import NotAnAnswer
from games.inference.state import PASSES, Outcome
from games.players.consent import consent_version, needs_consent, record_consent
from games.rounds.answering import record_answer
from games.rounds.closing import close_if_over
from games.rounds.dealing import deal_round, find_participant, has_nothing_left
from games.rounds.models import Card, Round
from games.rounds.reveal import reveal
from games.tasks.models import Task
from games.tasks.showing import SHOWN_FIELDS, item_of, shown_task

OUTCOMES = [outcome.value for outcome in (Outcome.ANSWERED, *PASSES)]


class NewRound(Strict):
    consent = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The game's `consent_version`, once the player has agreed to its text.",
    )


class Answer(Strict):
    position = serializers.IntegerField(min_value=0, help_text="Copy it from the round.")
    outcome = serializers.ChoiceField(OUTCOMES, default=Outcome.ANSWERED.value)
    answer = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="By the game's kind: a label's key, any number of keys, a word, or a candidate. "
        "An empty list says “none of these”.",
    )


class OpenCard(serializers.Serializer):
    item = Item()
    candidates = serializers.ListField(child=serializers.CharField())


class RevealedCard(serializers.Serializer):
    item = Item(help_text="Empty if the player flagged it.")
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome])
    verdict = serializers.ChoiceField(
        ["right", "solved", "wrong", "waiting", "set-aside", "passed"]
    )
    given = serializers.CharField(allow_blank=True)
    known = serializers.CharField(allow_blank=True, help_text="Only if the task is solved.")
    votes = serializers.DictField(child=serializers.IntegerField(), help_text="Only if solved.")
    points = serializers.IntegerField()


class Reveal(serializers.Serializer):
    points = serializers.IntegerField()
    too_fast = serializers.BooleanField(help_text="If so, the round counts for nothing.")
    seen_all = serializers.BooleanField(help_text="If so, there is no other round to offer.")
    cards = RevealedCard(many=True)


class FirstAnswer(serializers.Serializer):
    position = serializers.IntegerField()
    outcome = serializers.ChoiceField(OUTCOMES)
    given = serializers.CharField(allow_blank=True, help_text="In words. Empty for a pass.")


class PlayedRound(serializers.Serializer):
    id = serializers.IntegerField()
    size = serializers.IntegerField()
    position = serializers.IntegerField(help_text="Which card to answer, counted from 0.")
    seconds_left = serializers.FloatField(allow_null=True, help_text="Null if there is no timer.")
    card = OpenCard(allow_null=True, help_text="Null once the round has closed.")
    result = Reveal(allow_null=True, help_text="Null until the round has closed.")
    first_answer = FirstAnswer(
        allow_null=True,
        help_text="Null, unless you just sent a different answer to a card that already had one. "
        "Then yours was not stored, and this one stands.",
    )


def describe(round: Round, first_answer: dict[str, Any] | None = None) -> Response:
    body: dict[str, Any] = {"id": round.pk, "size": round.size, "position": round.position}
    body |= {"seconds_left": None, "card": None, "result": None, "first_answer": first_answer}
    return Response(body | (open_part(round) if round.is_open else closed_part(round)))


def open_part(round: Round) -> dict[str, Any]:
    task = Task.objects.only(*SHOWN_FIELDS).get(cards__round=round, cards__position=round.position)
    left = round.ends_at and max(0.0, (round.ends_at - timezone.now()).total_seconds())
    item = item_of(shown_task(round.game, task))
    card = {"item": item, "candidates": [] if item["withdrawn"] else task.candidates}
    return {"seconds_left": left, "card": card}


def closed_part(round: Round) -> dict[str, Any]:
    revealed = reveal(round, round.game.kind.name)
    cards = [
        card._asdict() | {"item": item_of(card.item), "votes": dict(card.votes)}
        for card in revealed["cards"]
    ]
    participant = find_participant(round.game, round.player_id)
    seen_all = bool(participant and has_nothing_left(round.game, participant))
    result = {"points": revealed["points"], "too_fast": round.hasty, "seen_all": seen_all}
    return {"result": result | {"cards": cards}}


def first_answer_of(game: Game, card: Card) -> dict[str, Any]:
    given = card.label and game.kind.name(card.label)
    return {"position": card.position, "outcome": card.outcome_sent, "given": given}


def nothing_to_deal(game: Game) -> Conflict:
    if not game.tasks_open:
        return Conflict("This game is finished.", "finished")
    if game.state == Game.State.PAUSED:
        return Conflict("This game is paused.", "paused")
    return Conflict("This player has seen every task that is left.", "seen_all")


@extend_schema(responses=PlayedRound)
class RoundsView(PlayerEndpoint):
    @extend_schema("start_round", request=NewRound)
    def post(self, request: Request, slug: str) -> Response:
        """Start a round, or resume the one that is open."""
        game, player, values = self.game(), self.player, valid(NewRound, request.data)
        if game.sign_in_required and not player.user_id:
            raise PermissionDenied("Guests cannot play this game.", "sign_in_required")
        if needs_consent(game, player.pk):
            if values.get("consent") != consent_version(game):
                problem = "Show the game's `consent` text. If they agree, send its version."
                raise ValidationError({"consent": [problem]})
            record_consent(game, player)
        if not (round := deal_round(game, player)):
            game.refresh_from_db()
            raise nothing_to_deal(game)
        return describe(round)


class OwnRound(PlayerEndpoint):
    def round(self, slug: str, id: int) -> Round:
        rounds = Round.objects.select_related("game").exclude(game__state=Game.State.DRAFT)
        return get_object_or_404(rounds, pk=id, game__slug=slug, player=self.player)


@extend_schema(responses=PlayedRound)
class RoundView(OwnRound):
    @extend_schema("get_round")
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Read one of the player's rounds."""
        close_if_over(round := self.round(slug, id))
        return describe(round)


@extend_schema(responses=PlayedRound)
class AnswersView(OwnRound):
    @extend_schema("answer_card", request=Answer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Answer the card, and get the next one or the result.

        Safe to repeat: a card keeps its first answer, and `first_answer` says so if yours differs.
        An answer that comes after the timer is dropped.
        """
        round, values = self.round(slug, id), valid(Answer, request.data)
        if values["position"] > round.position:
            raise ValidationError({"position": [f"The round is at {round.position}."]})
        if (values["outcome"] == Outcome.ANSWERED) != ("answer" in values):
            raise ValidationError({"answer": ["Give either an answer or another outcome."]})
        outcome, given = values["outcome"], values.get("answer") or ""
        try:
            answered = record_answer(round, values["position"], outcome, given)
        except NotAnAnswer as error:
            raise ValidationError({"answer": [str(error)]}) from None
        return describe(round, first_answer_of(round.game, answered) if answered else None)

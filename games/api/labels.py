"""A game's labels."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import StaffEndpoint, Strict, valid
from games.api.errors import Conflict
from games.catalog.models import Game, Label, locked_game
from games.catalog.roles import Ability
from games.design.changes import RESCORED, NeedsAgreement, Refused, Rescoring, changing
from games.design.labels import name_problems, next_position, search_for, why_kept


class GameLabel(Strict, serializers.ModelSerializer):
    key = serializers.CharField(read_only=True, help_text="It stays when the label is renamed.")
    position = serializers.IntegerField(
        min_value=0, max_value=9999, required=False, help_text="Lowest first."
    )

    class Meta:
        model = Label
        fields = ["key", "name", "description", "position"]


class Confirmation(serializers.Serializer):
    rescore = serializers.BooleanField(
        default=False, help_text=f"Needed once an adaptive game is played. {RESCORED}"
    )


@contextmanager
def changing_labels(game: Game, request: Request) -> Iterator[Game]:
    agreed = valid(Confirmation, request.query_params)["rescore"]
    try:
        with changing(game.pk, Rescoring(agreed, "To go on, add ?rescore=true.")) as game:
            yield game
    except Refused as refusal:
        code = "rescore" if isinstance(refusal, NeedsAgreement) else "conflict"
        raise Conflict(str(refusal), code) from None


def save(label: Label) -> None:
    others = label.game.labels.exclude(pk=label.pk).values_list("name", flat=True)
    if problems := name_problems(label.game, [*others, label.name]):
        raise ValidationError({"name": problems})
    label.save()


class LabelsView(StaffEndpoint):
    @extend_schema("list_labels", responses=GameLabel(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """List all of a game's labels, in their order."""
        return Response(GameLabel(self.game(Ability.ENTER).labels.all(), many=True).data)

    @extend_schema(
        "add_label", parameters=[Confirmation], request=GameLabel, responses={201: GameLabel}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add a label."""
        game, values = self.game(Ability.DESIGN), valid(GameLabel, request.data)
        with changing_labels(game, request) as game:
            save(label := Label(game=game, **{"position": next_position(game)} | values))
            self.log(game, f"added the label “{label}”.")
        return Response(GameLabel(label).data, 201)


class LabelView(StaffEndpoint):
    @extend_schema("change_label", request=GameLabel, responses=GameLabel)
    def patch(self, request: Request, slug: str, key: int) -> Response:
        """Rename, describe or move a label. Past answers follow it."""
        game, values = self.game(Ability.DESIGN), valid(GameLabel, request.data, partial=True)
        with locked_game(game.pk) as game:
            label = get_object_or_404(game.labels, pk=key)
            vars(label).update(values)
            save(label)
            self.log(game, f"changed the label “{label}”.")
        return Response(GameLabel(label).data)

    @extend_schema("delete_label", parameters=[Confirmation], responses={204: None})
    def delete(self, request: Request, slug: str, key: int) -> Response:
        """Delete a label that nothing uses."""
        game = self.game(Ability.DESIGN)
        search = search_for(get_object_or_404(game.labels, pk=key))
        with changing_labels(game, request) as game:
            label = get_object_or_404(game.labels, pk=key)
            if reasons := why_kept(label.pk, search):
                raise Conflict(" ".join(reasons))
            label.delete()
            self.log(game, f"deleted the label “{label}”.")
        return Response(status=204)

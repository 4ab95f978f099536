"""Games and their settings."""

from typing import Any

from django.db import IntegrityError, transaction
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PageQuery, StaffEndpoint, Strict, page, page_of, valid
from games.catalog.models import MAX_LABELS, Game, Membership, locked_game
from games.catalog.roles import Ability, games_for
from games.catalog.setting_fields import setting_field
from games.design.settings_file import (
    KEYS,
    PRESETS,
    Settings,
    fields_by_key,
    load_settings,
    read_toml,
    settings_from,
)
from games.inference.settings import SETTINGS


class GameSummary(serializers.ModelSerializer):
    class Meta:
        model = Game
        fields = ["slug", "name", "state"]
        fields += ["tasks_total", "tasks_open", "tasks_solved", "rounds_closed"]
        read_only_fields = fields


class GameSettings(Strict, serializers.ModelSerializer):
    """The keys of a settings file, and the state."""

    agreeing = serializers.IntegerField(
        write_only=True,
        required=False,
        help_text="Sets delta and threshold, so that this many careful answers solve a task.",
    )
    shown_columns = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = Game
        fields = ["state"]
        extra_kwargs = {key: {"source": name} for name, key in KEYS.items()}

    def get_field_names(self, *args: Any) -> list[str]:
        return [*self.Meta.fields, *fields_by_key(), "agreeing"]

    def build_field(self, name: str, *args: Any) -> Any:
        if not (setting := SETTINGS.get(name)):
            return super().build_field(name, *args)
        field_class, options = self.build_standard_field(name, setting_field(name))
        if setting.limits and setting.type is int:
            least, most = setting.limits  # Either may be infinite, which a schema cannot say.
            options["min_value"] = max(least, options["min_value"])
            options["max_value"] = min(most, options["max_value"])
        return field_class, options

    def to_representation(self, game: Game) -> dict[str, Any]:
        names = ["state", *(field.name for field in fields_by_key().values())]
        return super().to_representation({name: game.setting(name) for name in names})


class NewGame(GameSettings):
    preset = serializers.ChoiceField(
        list(PRESETS), required=False, help_text="Gives the settings that are left out."
    )
    labels = serializers.ListField(
        child=serializers.CharField(max_length=100), max_length=MAX_LABELS, required=False
    )

    class Meta(GameSettings.Meta):
        fields = ["slug", "preset", "labels"]


def settings_of(values: dict[str, Any], preset: str = "") -> Settings:
    table = {KEYS.get(name, name): "" if value is None else value for name, value in values.items()}
    base = read_toml(preset) if preset else {}
    if "agreeing" in base and table.keys() & {"delta", "threshold"}:
        del base["agreeing"]
    return settings_from(base | table)


class GamesView(StaffEndpoint):
    @extend_schema("list_games", parameters=[PageQuery], responses=page_of(GameSummary))
    def get(self, request: Request) -> Response:
        """List the games in which you have a role."""
        return page(request, games_for(request.user, Ability.ENTER), GameSummary)

    @extend_schema("create_game", request=NewGame, responses={201: GameSummary})
    def post(self, request: Request) -> Response:
        """Make a draft game, and become its owner."""
        user: Any = request.user
        if not user.has_perm("catalog.add_game"):
            raise exceptions.PermissionDenied("You need the permission “Can add game”.")
        values = valid(NewGame, request.data)
        game, preset = Game(slug=values.pop("slug")), values.pop("preset", "")
        try:
            with transaction.atomic():
                settings = settings_of(values, preset)
                settings.apply(game)
                game.save()
                settings.save_labels(game)
                game.memberships.create(user=user, role=Membership.Role.OWNER)
                self.log(game, "made the game.")
        except IntegrityError:  # Another request took the slug first.
            raise exceptions.ValidationError({"slug": ["Another game has this slug."]}) from None
        return Response(GameSummary(game).data, 201)


class GameView(StaffEndpoint):
    @extend_schema("get_game", responses=GameSummary)
    def get(self, request: Request, slug: str) -> Response:
        """Read a game's state and progress."""
        return Response(GameSummary(self.game(Ability.ENTER)).data)


@extend_schema(responses=GameSettings)
class SettingsView(StaffEndpoint):
    @extend_schema("get_settings")
    def get(self, request: Request, slug: str) -> Response:
        """Read a game's settings."""
        return Response(GameSettings(self.game(Ability.DESIGN)).data)

    @extend_schema("change_settings", request=GameSettings)
    def patch(self, request: Request, slug: str) -> Response:
        """Change settings, or open or pause the game.

        Either all of it is saved or none. What would alter past results is refused.
        """
        game, values = self.game(Ability.DESIGN), valid(GameSettings, request.data, partial=True)
        with locked_game(game.pk) as game:
            state = values.pop("state", game.state)
            settings = settings_of(values)
            settings.values["state"] = state  # A settings file has no key for it.
            changed = load_settings(game, settings)
            if state != game.state:
                changed.append("state")
            game.refresh_from_db()
            if changed:
                self.log(game, f"changed {', '.join(changed)}.")
        return Response(GameSettings(game).data)

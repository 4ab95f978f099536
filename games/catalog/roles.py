"""Who may do what in a game. Superusers may do everything."""

from enum import StrEnum
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from games.catalog.models import Game, Membership, locked_game


class Ability(StrEnum):
    ENTER = "enter"  # See that the game exists, and its progress.
    DOWNLOAD = "download"
    REVIEW = "review"  # See tasks, and decide them.
    DESIGN = "design"  # Change settings, import, see players and undo.
    OWN = "own"  # Choose the staff, and delete the game.


Role = Membership.Role
ROLES_WITH = {
    Ability.ENTER: list(Role),
    Ability.DOWNLOAD: [Role.OWNER, Role.DESIGNER, Role.RESEARCHER],
    Ability.REVIEW: [Role.OWNER, Role.DESIGNER, Role.REVIEWER],
    Ability.DESIGN: [Role.OWNER, Role.DESIGNER],
    Ability.OWN: [Role.OWNER],
}


def games_for(user: Any, ability: Ability) -> QuerySet[Game]:
    games = Game.objects.filter(deleted=False)
    if not user.is_active:
        return games.none()
    if user.is_superuser:
        return games
    roles = Membership.objects.filter(user=user, role__in=ROLES_WITH[ability])
    return games.filter(pk__in=roles.values("game"))


def may(user: Any, ability: Ability, game_id: int | None = None) -> bool:
    """Whether the user has the ability in this game or, if none is given, in any."""
    games = games_for(user, ability)
    return (games.filter(pk=game_id) if game_id else games).exists()


def abilities(user: Any, game: Game) -> set[Ability]:
    if not user.is_active or game.deleted:
        return set()
    if user.is_superuser:
        return set(Ability)
    roles = set(game.memberships.filter(user=user).values_list("role", flat=True))
    return {ability for ability, able in ROLES_WITH.items() if roles.intersection(able)}


def set_role(game: Game, user: Any, role: str) -> None:
    """An empty role takes the user off the staff."""
    with locked_game(game.pk):
        owners = game.memberships.filter(role=Role.OWNER).values_list("user", flat=True)
        if role != Role.OWNER and list(owners) == [user.pk]:
            raise ValidationError(f"{user} is the only owner. Make someone else an owner first.")
        if role:
            game.memberships.update_or_create(user=user, defaults={"role": role})
        else:
            game.memberships.filter(user=user).delete()

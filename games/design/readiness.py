"""Whether a game can be played, and refusing the changes after which it could not."""

from django.core.exceptions import ValidationError

from games.catalog.models import Game
from games.inference.state import Status, expert_pool, promoted_pool


def check_ready(game: Game) -> None:
    """Raise ValidationError, with every reason, if the game cannot be played yet."""
    kind = game.kind
    reasons = []
    if len(game.label_names) < kind.fewest_labels:
        reasons.append(f"It needs at least {('one label', 'two labels')[kind.fewest_labels - 1]}.")
    if not game.tasks_total:
        reasons.append("It has no task to solve: import some whose label is not known.")
    pools = [pool(key) for key in kind.strata for pool in (expert_pool, promoted_pool)]
    needed = 2 * game.controls_per_round
    found = game.tasks.filter(pool__in=pools, lesson="")[:needed].count()
    if found < needed:
        reasons.append(
            f"It needs two rounds' worth of controls, {needed}, and has {found}: "
            "import tasks whose label is known, or set controls per round to 0."
        )
    if reasons:
        raise ValidationError(reasons)


def open_game(game: Game) -> None:
    game.refresh_from_db()
    check_ready(game)
    game.state = Game.State.OPEN
    game.save(update_fields=["state"])


class Unplayable(Exception):
    """Undoes a save that would leave an open game unplayable."""


def obstacles(game: Game) -> list[str]:
    try:
        check_ready(game)
    except ValidationError as error:
        return error.messages
    return []


def keep_playable(game: Game) -> None:
    if game.state == Game.State.OPEN and (reasons := obstacles(game)):
        raise Unplayable(" ".join(["The game cannot be open like this.", *reasons]))


def check_answerable(game: Game, changed: set[str]) -> None:
    """Refuse unsaved settings, such as a block list, that shut out a control's answer."""
    kind = game.kind
    if not game.pk or not (fields := [name for name in kind.settings if name in changed]):
        return
    controls = game.tasks.exclude(truth="").exclude(status=Status.WITHDRAWN)
    for name, truth, candidates in controls.values_list("name", "truth", "candidates"):
        if not kind.accepts(truth, candidates):
            problem = (
                f"Players could no longer give “{kind.name(truth)}”, the answer to the control "
                f"{name}. First correct or withdraw that task."
            )
            raise ValidationError(dict.fromkeys(fields, problem))

"""May this change be made to a game? The admin, the API, settings files and imports all ask here.

Each refusal is a ValidationError, keyed by the game's field at fault, or by "labels".
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError

from games.catalog.models import MAX_LABELS, Game, locked_game
from games.inference.state import Status, expert_pool, promoted_pool

LABELS_FIXED = "play has begun, and each answer says yes or no to every label"
RESCORED = (
    "Under this rule, adding or deleting a label has every answer scored again. "
    "Solved tasks can reopen or change their label, and players' points follow."
)


class Refused(ValidationError):
    """It undoes the change that was being made."""

    def __str__(self) -> str:
        return " ".join(dict.fromkeys(self.messages))


class NeedsAgreement(Refused):
    """The change is allowed once the designer agrees to `RESCORED`."""


class Rescoring(NamedTuple):
    """Whether the designer has agreed to `RESCORED`, and if not, how they can."""

    agreed: bool = False
    advice: str = "To do that, add the label in the game's settings."
    field: str = "labels"  # The refusal is keyed by this.


NOT_AGREED = Rescoring()


class Change:
    """Remembers a game as it was. Make one under the lock, save the game, then call `check`."""

    def __init__(self, game: Game) -> None:
        self.before, self.labels, self.lacks = copy(game), set(game.label_names), lacks(game)

    def check(self, rescoring: Rescoring = NOT_AGREED) -> None:
        before, after = self.before, Game.objects.get(pk=self.before.pk)
        check_settings(before, after)
        labels = set(after.label_names)
        if labels - self.labels:
            check_more_labels(after, len(labels), rescoring)
        elif labels != self.labels:
            check_rescoring(after, rescoring)
        if after.state == Game.State.OPEN:
            self.check_playable(after)

    def check_playable(self, after: Game) -> None:
        """Play can use up controls, so a game that was open is refused only what makes it worse."""
        lacking, opened = lacks(after), self.before.state != Game.State.OPEN
        pairs = zip(self.lacks, lacking, strict=True)
        if any(now.missing > (0 if opened else was.missing) for was, now in pairs):
            field: str = NON_FIELD_ERRORS
            if opened:
                field = "state"
            elif after.controls_per_round != self.before.controls_per_round:
                field = "controls_per_round"
            reasons = " ".join(lack.reason for lack in lacking if lack.missing)
            raise Refused({field: f"The game cannot be open like this. {reasons}"})


@contextmanager
def changing(game_id: int, rescoring: Rescoring = NOT_AGREED) -> Iterator[Game]:
    """The game, under its lock. If what the block saves is not allowed, this raises Refused."""
    with locked_game(game_id) as game:
        change = Change(game)
        yield game
        change.check(rescoring)


def check_settings(before: Game, after: Game) -> None:
    """Refuse settings that would spoil what the game holds. `after` need not be saved."""

    def changed(names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if before.setting(name) != after.setting(name))

    problems = {}
    if changed(["kind_name"]) and before.tasks.exists():
        problems["kind_name"] = (
            f"It stays “{before.kind_name}”, as the game's tasks were imported for that."
        )
    problems |= dict.fromkeys(
        changed(before.fixed_settings),
        "Answers were scored under the present rule. Use “Change the rule” in the game's "
        "settings, which first shows how many labels would change.",
    )
    if (fields := changed(after.kind.settings())) and (problem := unanswerable_control(after)):
        problems |= dict.fromkeys(fields, problem)
    if problems:
        raise Refused(problems)


def unanswerable_control(game: Game) -> str:
    """A block list may shut out a control's answer, which then counts against every player."""
    kind, controls = game.kind, game.tasks.exclude(truth="").exclude(status=Status.WITHDRAWN)
    for name, truth, candidates in controls.values_list("name", "truth", "candidates"):
        if not kind.accepts(truth, candidates):
            return (
                f"Players could no longer give “{kind.name(truth)}”, the answer to the control "
                f"{name}. First correct or withdraw that task."
            )
    return ""


def check_more_labels(game: Game, total: int, rescoring: Rescoring = NOT_AGREED) -> None:
    """Refuse new labels, with which the game would have `total`."""
    if has_fixed_labels(game):
        raise Refused({"labels": f"No label can be added, because {LABELS_FIXED}."})
    if total > MAX_LABELS:
        problem = f"That makes {total:,} labels, and a game can have {MAX_LABELS}."
        raise Refused({"labels": problem})
    check_rescoring(game, rescoring)


def has_fixed_labels(game: Game) -> bool:
    return bool(game.pk) and not game.kind.labels_may_change and game.rounds.exists()


def check_rescoring(game: Game, rescoring: Rescoring) -> None:
    if game.rule.learns and game.rounds_closed and not rescoring.agreed:
        raise NeedsAgreement({rescoring.field: f"{RESCORED} {rescoring.advice}"})


class Lack(NamedTuple):
    missing: int
    reason: str


def lacks(game: Game) -> list[Lack]:
    """What the game needs before it can be played, and how much of each is missing."""
    kind = game.kind
    labels = "one label" if kind.fewest_labels == 1 else "two labels"
    pools = [pool(key) for key in kind.strata for pool in (expert_pool, promoted_pool)]
    needed = 2 * game.controls_per_round
    found = game.tasks.filter(pool__in=pools, lesson="")[:needed].count()
    return [
        Lack(max(0, kind.fewest_labels - len(game.label_names)), f"It needs at least {labels}."),
        Lack(
            int(not game.tasks_total),
            "It has no task to solve: import some whose label is not known.",
        ),
        Lack(
            needed - found,
            f"It needs two rounds' worth of controls, which is {needed}, and has {found}: "
            f"import tasks whose label is known, or set controls per round to {found // 2}.",
        ),
    ]


def obstacles(game: Game) -> list[str]:
    """Why the game cannot be played yet."""
    return [lack.reason for lack in lacks(game) if lack.missing]


def open_game(game: Game) -> None:
    game.refresh_from_db()
    if reasons := obstacles(game):
        raise Refused(reasons)
    game.state = Game.State.OPEN
    game.save(update_fields=["state"])

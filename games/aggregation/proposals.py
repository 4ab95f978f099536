"""Changes that reach into the past: what one would do to the labels, and making it."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from games.aggregation.models import Proposal
from games.aggregation.record import Rebuild
from games.catalog.models import Game, locked_game
from games.db.rows import read_rows
from games.db.transactions import snapshot
from games.inference.state import Status
from games.tasks.models import Task

About = Proposal.About

EXAMPLES = 5
# Play never stops for a preview, so it is good until the record has grown by this much.
GROWTH, SPARE_ROUNDS = 0.1, 50


def subject_row(game: Game, about: str, subject: int) -> QuerySet:
    """Empty once the player has joined an account, or the task is no expert control."""
    rows: dict[str, QuerySet] = {
        About.PLAYER: game.participants.all(),
        About.CONTROL: game.tasks.exclude(truth=""),
        About.RULE: Game.objects.filter(pk=game.pk),
    }
    return rows[about].filter(pk=subject)


def draft(game: Game, about: str, subject: int, **values: Any) -> Proposal:
    """Store a proposal to give the subject these values, or raise ValidationError."""
    if about == About.RULE:  # A rule that is chosen now holds for every round.
        values["first_release_rounds"] = 0
    if not (now := subject_row(game, about, subject).values(*values).first()):
        raise ValidationError(f"This game has no such {about}.")
    if not (new := {name: value for name, value in values.items() if value != now[name]}):
        raise ValidationError("That is how it is already, so nothing would change.")
    old = {name: now[name] for name in new}
    proposal = Proposal(game=game, about=about, subject=subject, old=old, new=new)
    check(proposal)
    proposal.save()
    return proposal


def check(proposal: Proposal) -> None:
    """Raise ValidationError if the change cannot be made to the game as it is now."""
    game = rebuild_with(proposal).game
    now = subject_row(game, proposal.about, proposal.subject).values(*proposal.old).first()
    if now != proposal.old:  # A filter would compare JSON by its spelling on SQLite.
        raise ValidationError(f"The {proposal.about} has changed since this was proposed.")
    if proposal.about == About.CONTROL:
        candidates = game.tasks.get(pk=proposal.subject).candidates
        if not game.kind.accepts(proposal.new["truth"], candidates):
            raise ValidationError("That is not an answer to this task.")
    if proposal.about == About.RULE and (problems := game.rule.problems()):
        raise ValidationError(list(problems.values()))


def rebuild_with(proposal: Proposal) -> Rebuild:
    game = Game.objects.get(pk=proposal.game_id)
    if proposal.about == About.PLAYER:
        return Rebuild(game, excluded={proposal.subject: proposal.new["excluded"]})
    if proposal.about == About.CONTROL:
        return Rebuild(game, truths={proposal.subject: proposal.new["truth"]})
    vars(game).update(proposal.new)
    return Rebuild(game)


def basis(game: Game) -> str:
    return f"{game.rule} after {game.proposals.exclude(confirmed_at=None).count()} changes"


def is_stale(proposal: Proposal, game: Game) -> bool:
    grown = game.rounds_closed > proposal.rounds * (1 + GROWTH) + SPARE_ROUNDS
    return grown or proposal.basis != basis(game)


def work_out(proposal: Proposal) -> None:
    """Store the proposal's preview. Nothing else changes."""
    preview: dict[str, dict[str, Any]] = {}
    with snapshot():
        try:
            check(proposal)
        except ValidationError:
            return  # The proposal's page gives the reason.
        game, rebuild = Game.objects.get(pk=proposal.game_id), rebuild_with(proposal)
        rebuild.catch_up(game.rounds_closed)
        given = basis(game)
        task_ids = game.tasks.filter(truth="").values_list("pk", flat=True)
        for pk, status, label in read_rows(Task, ["status", "label"], task_ids):
            after = rebuild.state(pk, "")
            if after.status != status or (status == Status.SOLVED and after.label != label):
                name = "changed" if after.status == status else after.status
                effect = preview.setdefault(name, {"count": 0, "examples": []})
                effect["count"] += 1
                if effect["count"] <= EXAMPLES:
                    effect["examples"].append([pk, [status, label], [after.status, after.label]])
    waiting = Proposal.objects.filter(pk=proposal.pk, confirmed_at=None)
    waiting.update(preview=preview, basis=given, rounds=game.rounds_closed)


def apply(proposal: Proposal, user: Any) -> bool:
    """Change the record, which then needs a recompute. False if that was done already."""
    with locked_game(proposal.game_id) as game:
        proposal.refresh_from_db()
        if proposal.confirmed_at:
            return False
        check(proposal)
        if is_stale(proposal, game):
            raise ValidationError("The preview is not up to date, so nothing was changed.")
        subject_row(game, proposal.about, proposal.subject).update(**proposal.new)
        game.touch()
        proposal.confirmed_at, proposal.confirmed_by = timezone.now(), user
        proposal.save()
        return True

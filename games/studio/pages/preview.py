"""A round as players will see it. No answer is stored."""

from random import Random, randrange

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.inference.dealing import MOST_IN_PLAY
from games.inference.state import OPEN_POOL, expert_pool
from games.studio.game_pages import game_page
from games.tasks.showing import shown_task


class Progress(forms.Form):
    hand = forms.IntegerField()  # It seeds the draw, so that each request gets the same tasks.
    position = forms.IntegerField(min_value=0)


def was_previewed(request: HttpRequest, game: Game) -> bool:
    return bool(game.rounds_closed or request.session.get(f"previewed-{game.pk}"))


def draw(game: Game, rng: Random) -> list[int]:
    def some(count: int, *pools: str) -> list[int]:
        dealt = game.tasks.filter(pool__in=pools, lesson="")
        ids = list(dealt.values_list("pk", flat=True)[:MOST_IN_PLAY])
        return rng.sample(sorted(ids), min(count, len(ids)))

    hand = some(game.controls_per_round, *map(expert_pool, game.kind.strata))
    hand += some(game.round_size - len(hand), OPEN_POOL)
    return rng.sample(hand, len(hand))


@game_page("setup/preview/", Ability.DESIGN)
def preview_round(request: HttpRequest, game: Game) -> HttpResponse:
    form = Progress(request.GET)
    progress = form.cleaned_data if form.is_valid() else {"hand": randrange(10**6), "position": 0}
    hand = draw(game, Random(progress["hand"]))
    if not hand:
        messages.warning(request, "There is no task to preview. Import some first.")
    elif progress["position"] >= len(hand):
        request.session[f"previewed-{game.pk}"] = True
        messages.success(request, "That was a preview: none of your answers was kept.")
    else:
        task = game.tasks.get(pk=hand[progress["position"]])
        item = shown_task(game, task) | {"size": len(hand)}
        item |= {"candidates": task.candidates}
        return render(request, "studio/preview_round.html", {"game": game, **item, **progress})
    return redirect("admin:game_set_up", game.pk)

"""A game's page for choosing what its bundle holds, and making it public."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from games.catalog.models import Game, locked_game
from games.catalog.roles import Ability
from games.datasets.bundle_tables import flagged_tasks, shared_tables
from games.datasets.jobs import request_export
from games.datasets.labels import item_kinds
from games.datasets.models import Export, Publication
from games.datasets.publishing import (
    CHOICES,
    basis_of,
    credits_of,
    obstacle,
    public_bundle,
    publish,
    withdraw,
)
from games.studio.game_pages import game_page, log, render_page, showing_refusal
from games.studio.pages.checklist import play_link
from games.studio.pages.exports import state_of
from games.studio.stale_pages import MergingForm, posted_page_state


class BundleForm(MergingForm, forms.ModelForm):
    columns = forms.MultipleChoiceField(
        label="Imported columns to include",
        help_text="None is included unless you tick it.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Publication
        fields = CHOICES
        widgets = {"citation": forms.Textarea({"rows": 3})}

    def __init__(self, game: Game, data: Any, link: str) -> None:
        super().__init__(data, instance=Publication.of(game), label_suffix="")
        self.initial["url"] = self.instance.url or link  # `link` has the site's real port.
        self.fields["columns"].choices = [(c, c) for c in game.columns]  # type: ignore[attr-defined]
        applies = {
            "columns": game.columns,
            "media": "image" in game.item_kinds or any(kind.has_file for kind in item_kinds(game)),
            "all_words": game.kind.typed_words,
        }
        self.fields = {name: f for name, f in self.fields.items() if applies.get(name, True)}


@game_page("publish/", Ability.DESIGN)
def publishing(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        with locked_game(game.pk):
            form = BundleForm(game, request.POST, play_link(request, game))
            if form.is_valid():
                Publication.objects.update_or_create(game=game, defaults=form.cleaned_data)
                request_export(game, "bundle")
                return redirect(request.path)
    else:
        form = BundleForm(game, None, play_link(request, game))

    publication, state = Publication.of(game), state_of(game, "bundle")
    latest = next(iter(state["ready"]), None)
    return render_page(
        request,
        game,
        "publishing",
        title="Publish",
        form=form,
        state=state,
        latest=latest,
        publication=publication,
        public=public_bundle(game),
        outdated=publication.bundle and publication.bundle.basis != basis_of(publication),
        obstacle=obstacle(publication, latest),
        tables={what: table.header for what, table in shared_tables(publication).items()},
        credits=credits_of(game),
        flagged=flagged_tasks(game).count(),
        awaits_job=state["busy"] and not form.errors,
    )


@game_page("publish/<int:export_id>/", Ability.DESIGN)
@require_POST
def publish_bundle(request: HttpRequest, game: Game, export_id: int) -> HttpResponse:
    if not Export.objects.filter(pk=export_id).exists():
        messages.error(request, "Nothing was published, as that bundle is gone. Check this one.")
        return redirect("admin:game_publishing", game.pk)
    with showing_refusal(request):
        publish(get_object_or_404(game.exports, pk=export_id))
        log(request.user, game, "Published a bundle, and paused the game.")
    return redirect("admin:game_publishing", game.pk)


@game_page("publish/withdraw/", Ability.DESIGN)
@require_POST
def withdraw_bundle(request: HttpRequest, game: Game) -> HttpResponse:
    shown, published = posted_page_state(request.POST, "bundle"), Publication.of(game).bundle_id
    if not published:
        messages.info(request, "The bundle was withdrawn already.")
    elif shown and shown != str(published):
        messages.error(request, "Nothing was withdrawn, as another bundle was published since.")
    else:
        withdraw(game)
        log(request.user, game, "Withdrew the published bundle.")
        messages.success(request, "The bundle is no longer public.")
    return redirect("admin:game_publishing", game.pk)

"""A game's pages for uploading, previewing and importing tasks."""

from pathlib import PurePath

from django.contrib import messages
from django.core.files.storage import storages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.design.changes import obstacles
from games.imports.jobs import advance, process_upload, receive_upload
from games.jobs.status import status_of
from games.studio.game_pages import game_page, log, render_page
from games.studio.import_forms import ChoicesForm, UploadForm
from games.tasks.models import Upload


@game_page("imports/", Ability.DESIGN)
def imports(request: HttpRequest, game: Game) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            sent = receive_upload(game, form.cleaned_data["file"])
        except OSError as error:
            form.add_error("file", f"The site could not store the file: {error.strerror}.")
        else:
            return redirect("admin:game_upload", game.pk, sent.pk)
    uploads = game.uploads.order_by("-pk")[:20]
    return render_page(request, game, "imports", title="Import", form=form, uploads=uploads)


@game_page("imports/<int:upload_id>/", Ability.DESIGN)
def upload(request: HttpRequest, game: Game, upload_id: int) -> HttpResponse:
    if not Upload.objects.filter(pk=upload_id).exists():
        messages.warning(request, "That file was discarded. To import it, send it again.")
        return redirect("admin:game_imports", game.pk)
    sent = get_object_or_404(game.uploads, pk=upload_id)
    action = request.POST.get("action")
    if action in ("discard", "stop"):
        return discard(request, game, sent, may_stop_import=action == "stop")
    if action == "retry" and sent.is_busy:
        advance(sent, Upload.State(sent.state), sent.choices)
    form = ChoicesForm(sent, request.POST or None) if sent.state == Upload.State.PREVIEWED else None
    if form and form.is_valid():
        if action == "import" and form.is_previewed():
            if advance(sent, Upload.State.IMPORTING, form.choices()):
                log(request.user, game, f"Started the import of {sent}.")
        else:
            if action == "import":
                messages.info(request, "Your choices changed, so check the new preview first.")
            advance(sent, Upload.State.CHECKING, form.choices())
    if request.method == "POST" and not (form and form.errors):
        return redirect(request.path)

    job = status_of(process_upload, sent.pk)
    context = {"upload": sent, "report": sent.report, "form": form, "job": job}
    if sent.state == Upload.State.DONE:
        context["obstacles"] = obstacles(game)
    return render_page(request, game, "upload", title=f"Import {sent}", **context)


def discard(request: HttpRequest, game: Game, sent: Upload, may_stop_import: bool) -> HttpResponse:
    """The import may have begun, or ended, since the button's page was loaded."""
    is_importing = sent.state == Upload.State.IMPORTING
    if sent.state == Upload.State.DONE or (is_importing and not may_stop_import):
        stage = "begun" if is_importing else "ended"
        messages.warning(request, f"Nothing was discarded, as the import has {stage} meanwhile.")
        return redirect(request.path)
    if is_importing:
        log(request.user, game, f"Stopped the import of {sent}.")
        messages.info(request, "Stopped. Tasks imported so far stay in the game.")
    sent.delete()
    return redirect("admin:game_imports", game.pk)


@game_page("imports/<int:upload_id>/rejected/", Ability.DESIGN)
def rejected_rows(request: HttpRequest, game: Game, upload_id: int) -> FileResponse:
    sent = get_object_or_404(game.uploads, pk=upload_id)
    try:
        file = storages["private"].open(sent.rejected_file)
    except FileNotFoundError:
        raise Http404("There is no list of rejected rows.") from None
    return FileResponse(
        file, as_attachment=True, filename=f"{PurePath(sent.name).stem}-rejected.csv"
    )

"""The least that a Django site spends on an answer: login, CSRF, one read, one write."""

from uuid import uuid4

from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.urls import include, path

from benchmarks.content import FLOOR_ANSWER
from games.players.models import Player  # any narrow table would do


def enter(request: HttpRequest) -> HttpResponse:
    request.session.flush()  # it may be a guest's, whom another account has claimed
    login(request, User.objects.create(username=uuid4().hex))
    Player.objects.get_or_create(pk=0)
    return HttpResponse(get_token(request))


@login_required
def answer(request: HttpRequest) -> HttpResponse:
    read = Player.objects.get(pk=0)
    Player.objects.create(name=request.POST["label"])
    return HttpResponse(f"stored after {read.pk}")


urlpatterns = [
    path("enter/", enter),
    path(FLOOR_ANSWER.lstrip("/"), answer),
    path("", include("gwap.urls")),
]

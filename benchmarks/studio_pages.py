"""Finding every admin page, and asking for each. Runs in the site's process."""

import gc
import re
import time
from collections.abc import Iterator
from html import unescape
from http import HTTPStatus
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.urls import reverse

from games.catalog.models import Game
from games.db.sql import execute
from games.reports.jobs import WORK
from games.rounds.models import Card
from games.studio.game_pages import PAGES
from games.tasks.models import Task

RUNS = 3
NO_PAGE = (HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED)  # read-only rows; POST only


def time_pages() -> list[tuple[str, int, float, float]]:
    """Each page's path, status and least milliseconds, by the clock and of this process's CPU."""
    gc.enable()  # building turned it off
    if connection.vendor == "postgresql":
        execute("ANALYZE")  # as autovacuum would have
    game = Game.objects.get()
    print(f"{Card.objects.count():,} answers on {game.tasks.count():,} tasks")
    for kind, work in WORK.items():
        start = time.process_time()
        work(game.pk)
        seconds = game.reports.get(name=kind).seconds
        print(f"The job for the {kind}: {seconds:.1f} s, {time.process_time() - start:.1f} of CPU")

    client = Client(raise_request_exception=False, HTTP_HOST="localhost")
    client.force_login(User.objects.get_or_create(is_superuser=True, is_staff=True)[0])
    found = []
    for path in dict.fromkeys([*stock_pages(client, game), *game_pages(game)]):
        runs = [ask(client, path) for _ in range(RUNS)]
        if runs[0][0] not in NO_PAGE:
            found.append((path, *min(runs, key=lambda run: run[1])))
    return found


def ask(client: Client, path: str) -> tuple[int, float, float]:
    clock, cpu = time.perf_counter(), time.process_time()
    status = client.get(path).status_code
    return status, 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)


def busiest_control(game: Game) -> Task:
    return game.tasks.exclude(truth="").annotate(shown=Count("cards")).latest("shown")


def game_pages(game: Game) -> Iterator[str]:
    rows = {
        "task_id": busiest_control(game).pk,
        "participant_id": game.participants.latest("rounds").pk,
    }
    for page in PAGES:
        needed = re.findall(r"(\w+)>", page.route)
        if rows.keys() >= set(needed):
            yield reverse(f"admin:{page.name}", args=[game.pk, *map(rows.get, needed)])
        else:
            print(f"Not timed, because the game has no such row: {page.route}")


def stock_pages(client: Client, game: Game) -> Iterator[str]:
    yield reverse("admin:index")
    for model, options in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_add")
        yield (listing := reverse(f"{name}_changelist"))
        starts = [f"{listing}?"]
        if hasattr(model, "game"):
            starts.append(f"{listing}?game={game.pk}&")
        for start in starts:
            # Every filter, order and page that the list links to.
            links = re.findall(r'href="(\?[^"]*)"', client.get(start).text)
            yield from (listing + unescape(link) for link in links)
            if options.search_fields:
                yield from (f"{start}q={text}" for text in ("t1", "t27000", "nothing"))
        rows: list[Any] = [model._default_manager.last()]
        if model is Task:
            rows += [busiest_control(game), game.tasks.latest("answers")]
        for row in filter(None, rows):
            for view in ("change", "history", "delete"):
                yield reverse(f"{name}_{view}", args=[row.pk])

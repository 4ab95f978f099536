"""Calling every endpoint of the API. Runs in the site's process."""

import gc
import json
import re
import time
from collections import defaultdict
from statistics import median
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from benchmarks.building import VETERAN
from benchmarks.content import SLUG
from games.api.models import Key, Token
from games.datasets.jobs import write_export
from games.db.sql import execute
from games.reports.jobs import work_out_statistics
from games.rounds.models import Card

RUNS = 5


def time_calls() -> dict[str, tuple[float, float]]:
    """Each call's median milliseconds: of this process's CPU, and by the clock."""
    gc.enable()  # building turned it off
    execute("ANALYZE")  # as the import would have
    print(f"{Card.objects.count():,} answers on {connection.vendor}")
    key = Key.issue(user=User.objects.create_superuser("admin", password="benchmark"))[1]
    client, times = Client(HTTP_HOST="localhost"), defaultdict(list)

    def call(method: str, path: str, body: Any = None, bearer: str = key, note: str = "") -> Any:
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        text = "" if body is None else json.dumps(body)
        cpu, clock = time.process_time(), time.perf_counter()
        reply = client.generic(method, f"/api/v1/{path}", text, "application/json", headers=headers)
        content = reply.getvalue()
        took = 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - clock)
        assert reply.status_code < 300, (path, content)
        name = re.sub(r"/\d+/", "/ID/", path.partition("?")[0].replace(SLUG, "SLUG"))
        times[f"`{method} {name}` {note}".strip()].append(took)
        return json.loads(content) if content.startswith((b"{", b"[")) else None

    game, play = f"games/{SLUG}/", f"play/{SLUG}/"
    export = call("POST", f"{game}exports/", {"what": "labels"})["id"]
    write_export(export)
    work_out_statistics(Card.objects.earliest("pk").round.game_id)
    cursor, veteran = "", Token.issue(player_id=VETERAN)[1]
    for run in range(RUNS):
        for path in ("", "settings/", "labels/", "statistics/", "exports/", f"exports/{export}/"):
            call("GET", game + path)
        call("GET", f"{game}exports/{export}/file/")
        call("GET", "games/")
        call("POST", "games/", {"slug": f"new-{run}", "name": "New", "labels": ["a", "b"]})
        call("POST", f"{game}statistics/")
        call("POST", f"{game}exports/", {"what": "labels"})
        call("PATCH", f"{game}settings/", {"description": str(run)})
        cursor = call("GET", f"{game}results/?cursor={cursor}", note="100 rows")["cursor"]
        call("GET", f"{game}results/?limit=1000&cursor={cursor}", note="1,000 rows")
        label = call("POST", f"{game}labels/", {"name": "spare"})["key"]
        call("PATCH", f"{game}labels/{label}/", {"name": "renamed"})
        call("DELETE", f"{game}labels/{label}/")
        rows = [{"id": f"new-{run}-{n}", "text": f"Task {n}"} for n in range(1001)]
        call("POST", f"{game}tasks/", {"tasks": rows[:1]}, note="1 new")
        call("POST", f"{game}tasks/", {"tasks": rows[1:]}, note="1,000 new")
        call("POST", f"{game}tasks/", {"tasks": rows[1:]}, note="1,000 again")

        token = call("POST", "guests/", bearer="")["token"]
        for path in ("play/", play, f"{play}lessons/", "me/"):
            call("GET", path, bearer=token)
        round = call("POST", f"{play}rounds/", bearer=token)
        own = f"{play}rounds/{round['id']}/"
        call("GET", own, bearer=token)
        given = [call("GET", play, bearer=token)["labels"][0]["key"]]
        for position in range(round["size"]):
            last = "the last card" * (position == round["size"] - 1)
            call("POST", f"{own}answers/", {"position": position, "answer": given}, token, last)
        call("GET", f"{play}leaderboard/", bearer=veteran)
        call("GET", "me/data/", bearer=token)
        call("PATCH", "me/", {"credit": "A name"}, token)
        call("DELETE", "me/", bearer=token)
        token = call("POST", "sign-in/", {"username": "admin", "password": "benchmark"}, "")[
            "token"
        ]
        call("POST", "sign-out/", bearer=token)
    return {
        name: (median(cpu for cpu, _ in runs), median(clock for _, clock in runs))
        for name, runs in sorted(times.items(), key=lambda pair: pair[0].split()[1])
    }

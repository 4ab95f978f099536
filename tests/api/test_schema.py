"""FUZZ_EXAMPLES=200 makes the fuzzing a long one."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
import schemathesis
from django.core.cache import cache
from django.db import transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from jsonschema_rs import Draft4Validator
from playwright.sync_api import expect

from games.datasets.jobs import request_export
from tests.api.calling import Api, guest, with_key
from tests.factories import make_game
from tests.playing import run_jobs

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))


@pytest.mark.django_db
def test_the_schema_is_valid_and_gives_no_warning():
    GENERATOR_STATS.reset()
    validate_schema(Api()("GET", "schema/"))
    assert not GENERATOR_STATS


def nullable(schema):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    if not isinstance(schema, dict):
        return schema
    schema = {name: nullable(value) for name, value in schema.items()}
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") else schema


@pytest.mark.django_db
@pytest.mark.slow
def test_generated_requests_get_the_responses_of_the_schema(admin_user, monkeypatch):
    # A generated task must not make this test call another site.
    monkeypatch.setattr("games.imports.sources.download", lambda address: b"")
    game, staff, player = make_game(), with_key(admin_user), guest()
    export, round = request_export(game, "labels"), player("POST", f"play/{game.slug}/rounds/")
    run_jobs()
    raw = Api()("GET", "schema/")
    components = nullable(raw["components"])

    def fuzz(operation, mode):
        by_staff = "/games/" in operation.path
        real = {"slug": game.slug, "key": game.labels.first().pk}
        real["id"] = export.pk if by_staff else round["id"]
        responses = raw["paths"][operation.path][operation.method]["responses"]

        @settings(
            max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(operation.as_strategy(generation_mode=mode, path_parameters=real))
        def send(case):
            cache.clear()
            sent = case.as_transport_kwargs(base_url="http://testserver")
            query = urlencode(sent["params"] or {}, True, errors="replace")
            with transaction.atomic():  # each meets the same game
                response = (staff if by_staff else player).client.generic(
                    case.method,
                    f"{case.formatted_path}?{query}",
                    json.dumps(sent["json"]) if "json" in sent else "",
                    "application/json",
                )
                body = response.getvalue()
                transaction.set_rollback(True)
            status = str(response.status_code)
            content = responses["4XX" if status[0] == "4" else status].get("content", {})
            if described := content.get("application/json"):
                validator = Draft4Validator(described["schema"] | {"components": components})
                validator.validate(json.loads(body))

        send()

    operations = [found.ok() for found in schemathesis.openapi.from_dict(raw).get_all_operations()]
    assert len(operations) > 25
    for operation in operations:
        fuzz(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.body or operation.query:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE)


def test_the_manuals_example_and_the_reference_work_on_a_real_site(site, browser):
    secret = site.python(
        "from django.contrib.auth.models import User; from games.api.models import Key\n"
        "import sys\n"
        "assert 'rest_framework' not in sys.modules, 'every command would wait for it'\n"
        "print(Key.issue(user=User.objects.create_superuser('admin'), name='manual')[1])"
    )
    code = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    with site.serving():
        env = os.environ | {"GWAP_KEY": secret, "GWAP_URL": site.url, "NO_PROXY": "127.0.0.1"}
        printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
        assert printed == code.rpartition("# ")[2]

        page, errors, asked = browser.new_page(), [], []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{site.url}/api/v1/")
        page.get_by_text("Add up to 1,000 tasks").click()
        expect(page.get_by_text("Safe to repeat")).to_be_visible(timeout=30_000)
        assert not errors
        assert all(url.startswith((site.url, "data:")) for url in asked)

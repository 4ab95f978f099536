import json
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.services import free_port, missing, running

ROOT = Path(__file__).parents[2]


def setting(site, expression):
    code = f"from gwap.settings import *; import json; print(json.dumps({expression}))"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], env=site.env))


def refusal(site):
    done = site.run("check", check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_secrets_that_start_with_a_dollar_are_used_as_written(site):
    site.run("check")  # leaves a key of its own in the data folder
    site.env |= {
        "GWAP_SECRET_KEY": "$k3y$",
        "GWAP_LOGIN_PROVIDERS": "orcid",
        "GWAP_ORCID_CLIENT_ID": "$id",
        "GWAP_ORCID_SECRET": "$$hush",
        "GWAP_EMAIL_URL": "smtp://me:$word@127.0.0.1:1",
    }
    used = setting(site, "[SECRET_KEY, SOCIALACCOUNT_PROVIDERS['orcid'], EMAIL_HOST_PASSWORD]")
    assert used == ["$k3y$", {"APP": {"client_id": "$id", "secret": "$$hush"}}, "$word"]


def test_a_site_whose_key_was_ignored_by_0_1_0_chooses_between_the_two(site):
    (stored := site.folder / "secret").write_text(really_used := secrets.token_urlsafe(50))
    site.env["GWAP_SECRET_KEY"] = "$k3y"
    assert f"used the key in {stored}. Unset GWAP_SECRET_KEY" in refusal(site)

    del site.env["GWAP_SECRET_KEY"]
    assert setting(site, "SECRET_KEY") == really_used

    site.env["GWAP_SECRET_KEY"] = "$k3y"
    stored.rename(site.folder / "secret.old")
    assert setting(site, "SECRET_KEY") == "$k3y"


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("GWAP_SECRET_KEY", "$PATH", "expands no variables"),
        ("GWAP_DATA_DIR", "$HOME/gwap", "expands no variables"),
        ("DATABASE_URL", "${POSTGRES}", "must be an address"),
        ("REDIS_URL", "127.0.0.1:1", "must be an address"),
        ("GWAP_GUEST_DAYS", "a year", "must be a whole number"),
        ("GWAP_LOGIN_PROVIDERS", "orcid", "Set GWAP_ORCID_CLIENT_ID"),
    ],
)
def test_a_value_that_cannot_be_meant_is_refused_in_one_line(site, name, value, advice):
    site.env[name] = value
    assert advice in refusal(site)


@pytest.mark.parametrize("hosts", ["a.test,b.test", "a.test, b.test", "a.test b.test"])
def test_host_names_are_separated_by_commas_or_spaces(site, hosts):
    site.env["GWAP_ALLOWED_HOSTS"] = hosts
    assert setting(site, "ALLOWED_HOSTS") == ["a.test", "b.test"]


def test_caddy_and_the_site_both_answer_under_two_host_names(site, tmp_path):
    caddy, port = shutil.which("caddy") or missing("Caddy"), free_port()
    site.env["GWAP_ALLOWED_HOSTS"] = "a.test, b.test"
    with site.serving():
        env = site.env | {"WEB": f"127.0.0.1:{site.port}"}
        env |= {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
        adapt = [caddy, "adapt", "--config", ROOT / "Caddyfile"]
        config = json.loads(subprocess.check_output(adapt, env=env))
        # Plain HTTP on loopback, so that it asks nobody for a certificate.
        (server,) = config["apps"]["http"]["servers"].values()
        server |= {"listen": [f"127.0.0.1:{port}"], "automatic_https": {"disable": True}}
        config["admin"] = {"disabled": True}
        (path := tmp_path / "caddy.json").write_text(json.dumps(config))

        def reaches_the_site(host):
            reply = requests.get(f"http://127.0.0.1:{port}/", headers={"Host": host}, timeout=30)
            return reply.ok and "<html" in reply.text

        with running(caddy, "run", "--config", path, port=port, env=env):
            assert reaches_the_site("a.test")
            assert reaches_the_site("b.test")
            assert not reaches_the_site("c.test")

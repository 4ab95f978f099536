"""The broker and the cache, against a Redis whose certificate names only 127.0.0.1."""

import json
import shutil
from subprocess import DEVNULL

import pytest
import trustme

from tests.services import free_port, missing, running

CONNECT = """
import json
from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache
from gwap.celery import app

def outcome(connect):
    try:
        connect()
    except Exception as error:
        return str(error)
    return "connected"

broker = outcome(lambda: app.send_task("sweep", retry=False))
cache = outcome(lambda: RedisCache.set(caches["default"], "key", 1))  # with no fallback to memory
print(json.dumps([broker, cache]))
"""


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    program, port = shutil.which("redis-server") or missing("Redis"), free_port()
    folder, authority = tmp_path_factory.mktemp("redis"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    certificate.write_to_path(folder / "redis.pem")
    options = ["--bind", "127.0.0.1", "--port", 0, "--tls-port", port, "--tls-auth-clients", "no"]
    options += ["--tls-cert-file", "redis.pem", "--tls-key-file", "redis.pem", "--save", ""]
    with running(program, *options, port=port, cwd=folder, stdout=DEVNULL):
        yield {"port": port, "ca": folder / "ca.pem"}


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("127.0.0.1:{port}/0", "certificate verify failed"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={ca}", "connected"),
        ("localhost:{port}/0?ssl_ca_certs={ca}", "Hostname mismatch"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={ca}&ssl_cert_reqs=CERT_REQUIRED", "connected"),
        ("127.0.0.1:{port}/0?ssl_cert_reqs=none", "connected"),
    ],
)
def test_both_check_the_certificate_and_the_host_name(site, redis, address, outcome):
    site.env["REDIS_URL"] = f"rediss://{address.format(**redis)}"
    broker, cache = json.loads(site.python(CONNECT))
    assert outcome in broker
    assert outcome in cache

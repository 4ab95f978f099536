"""Two real `gwap serve`s, which the files about clients and bodies share."""

import socket

import pytest

from tests.site.clients import filled_site


@pytest.fixture(scope="package")
def silent_server():
    """It accepts connections, and never says anything."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        yield server


@pytest.fixture(scope="package")
def served(tmp_path_factory, silent_server):
    site = filled_site(
        tmp_path_factory.mktemp("served"),
        GWAP_EMAIL_URL=f"smtp://127.0.0.1:{silent_server.getsockname()[1]}",
        GWAP_IMPORT_PRIVATE_ADDRESSES="true",
    )
    with site.serving() as site.server:
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture(scope="package")
def impatient(tmp_path_factory):
    at_start = """
from gwap import gateway, replies
gateway.BODY_STALL_SECONDS = gateway.REPLY_STALL_SECONDS = gateway.LINGER_SECONDS = 1
replies.PIECE = 1000
"""
    site = filled_site(tmp_path_factory.mktemp("impatient"), at_start)
    with site.serving() as site.server:
        yield site

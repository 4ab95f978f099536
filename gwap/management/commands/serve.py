import logging
import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import StorageHandler
from django.core.management import CommandError
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from games.catalog.commands import DatabaseCommand, add_address_arguments, site_address
from games.studio.setup import setup_path
from gwap import variables
from gwap.gateway import MAX_CONNECTIONS, load_application

logger = logging.getLogger(__name__)

STOP_SECONDS = 20  # Requests in flight have this long to finish.
BUFFER_BYTES = 128 * 1024  # Each connection has such a buffer, which limits its headers' size.
SPARE_FILES = 64  # The database, jobs and the server itself open files too.


class Server(Granian):  # type: ignore[valid-type, misc]
    def shutdown(self, exit_code: int = 0) -> None:
        logger.warning("Stopping. Requests in flight have up to %s s.", STOP_SECONDS)
        super().shutdown(exit_code)


class Command(DatabaseCommand):
    help = "Serve the games and the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument(
            "--workers", type=int, default=1, help="processes; several need PostgreSQL"
        )

    def handle(self, host: str, port: int, workers: int, **options: Any) -> None:
        sqlite = connections["default"].vendor == "sqlite"
        if workers < 1 or (sqlite and workers > 1):
            raise CommandError("Use one worker, or several with PostgreSQL: set DATABASE_URL.")
        address = check_port(host, port)
        allow_host(host)
        if settings.S3_BUCKET:
            check_bucket()
        site = site_address(host, port)
        if settings.SECURE_SSL_REDIRECT:
            site = f"https://{settings.ALLOWED_HOSTS[0].lstrip('.')}"
        lines = [f"Data    {settings.DATA_DIR}", f"Games   {site}/", f"Admin   {site}/admin/"]
        if path := setup_path():
            lines.append(f"Make the first admin account at {site}{path}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()

        connections.close_all()  # A forked worker must not share them.
        server = Server(
            "gwap.wsgi.application",
            address,
            port,
            interface=Interfaces.ASGINL,
            http=HTTPModes.http1,  # One request at a time on a connection bounds the memory.
            http1_settings=HTTP1Settings(max_buffer_size=BUFFER_BYTES),
            websockets=False,
            workers=workers,
            backpressure=make_room_for_connections(),
            respawn_failed_workers=True,
            workers_kill_timeout=STOP_SECONDS,
            log_level=LogLevels.error,
        )
        logger.info("Serving on port %s with %s web processes", port, workers)
        server.serve(target_loader=load_application)
        logger.info("Stopped")


def make_room_for_connections() -> int:
    """Raise the limit on open files, 256 on macOS, and return how many connections fit in it.

    Each connection takes a socket, and may hold a file that it is sending.
    """
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource  # noqa: PLC0415

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS + SPARE_FILES
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return (files - SPARE_FILES) // 2


def check_bucket() -> None:
    try:
        # This is a new instance, since a forked worker would inherit the shared one's connections.
        private: Any = StorageHandler()["private"]
        public = private.is_public()
    except (ImportError, ImproperlyConfigured) as error:
        raise CommandError("GWAP_S3_BUCKET needs gwap's `s3` extra.") from error
    except OSError as error:
        raise CommandError(f"Cannot use {settings.S3_BUCKET}: {error.strerror}") from error
    if public:
        raise CommandError(
            f"Anyone can read {settings.S3_BUCKET}, and exports hold the answers to controls. "
            "Turn off the bucket's public access: gwap serves the media itself."
        )


def check_port(host: str, port: int) -> str:
    """The host's IP address, if the port is free. Granian would share it with another server."""
    try:
        family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error
    return str(address[0])


def allow_host(host: str) -> None:
    """Answer under the address that the user asked for, unless they listed the site's names."""
    if not variables.names("GWAP_ALLOWED_HOSTS"):
        name = "*" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        # Spawned workers read the settings again.
        os.environ["GWAP_ALLOWED_HOSTS"] = ",".join(settings.ALLOWED_HOSTS)

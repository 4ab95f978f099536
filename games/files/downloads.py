"""Downloading from an address that a user gave, without reaching into a private network."""

import re
import socket
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import IPv6Address, ip_address
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from django.conf import settings

MAX_ADDRESS = 2000
MAX_BYTES = 50_000_000
MAX_REDIRECTS = 5
SECONDS = 30  # One download may take this long, redirects included.
CONNECT_SECONDS = 8
HEADERS = {"User-Agent": "gwap (image import)", "Accept": "image/*"}
SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)

tls = cache(ssl.create_default_context)


class DownloadError(Exception):
    """Says why an address cannot be used."""


def is_address(name: str) -> bool:
    return bool(SCHEME.match(name))


def check_address(address: str) -> SplitResult:
    if len(address) > MAX_ADDRESS:
        raise DownloadError(f"the address is longer than {MAX_ADDRESS:,} characters")
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must start with http:// or https:// and a host")
    except ValueError as error:
        raise DownloadError(f"the address is not usable: {error}") from None
    if "@" in parts.netloc:
        raise DownloadError("the address holds a user name or password")
    return parts


def is_public(number: str) -> bool:
    ip = ip_address(number)
    if isinstance(ip, IPv6Address):
        if inner := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def download(address: str) -> bytes:
    deadline = time.monotonic() + SECONDS
    for _ in range(MAX_REDIRECTS + 1):
        parts = check_address(address)
        try:
            location, content = _get(parts, deadline)
            if time.monotonic() >= deadline:  # A cut connection can look like a whole reply.
                raise TimeoutError
            if not location:
                return content
            address = urljoin(address, location)
        except (OSError, HTTPException, ValueError) as error:
            late = time.monotonic() >= deadline
            cause = f"it took more than {SECONDS} seconds" if late else error
            raise DownloadError(f"cannot download from {parts.hostname}: {cause}") from None
    raise DownloadError(f"the address redirects more than {MAX_REDIRECTS} times")


def _get(parts: SplitResult, deadline: float) -> tuple[str, bytes]:
    """Where the server redirects to, or else the content."""
    host, secure = (parts.hostname or "").encode("idna").decode(), parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    with ExitStack() as stack:
        sock = stack.enter_context(_connect(host, port, deadline))
        sock.settimeout(SECONDS)
        # A timeout alone would wait for ever on a server that sends a byte now and then.
        timer = threading.Timer(
            deadline - time.monotonic(), _cut, [stack.enter_context(sock.dup())]
        )
        timer.start()
        stack.callback(timer.cancel)
        http = HTTPSConnection(host, port, context=tls()) if secure else HTTPConnection(host, port)
        stack.enter_context(closing(http))
        http.sock = tls().wrap_socket(sock, server_hostname=host) if secure else sock
        target = (parts.path or "/") + (parts.query and f"?{parts.query}")
        http.request("GET", quote(target, safe="%/?&=:;+,@!$'()*[]"), headers=HEADERS)
        reply = stack.enter_context(http.getresponse())
        if reply.status in (301, 302, 303, 307, 308) and (location := reply.getheader("Location")):
            return location, b""
        if reply.status != 200:
            raise DownloadError(f"{host} answered with status {reply.status}")
        if (reply.length or 0) > MAX_BYTES or len(content := reply.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise DownloadError(f"the download is larger than {MAX_BYTES:,} bytes")
        if reply.length:
            raise ConnectionError("the download broke off")
        return "", content


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    """Connect by number, so that a second look-up cannot swap the address that was checked."""
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    failure: Exception = DownloadError(
        f"{host} is a private address, which the site's operator can allow with "
        "GWAP_IMPORT_PRIVATE_ADDRESSES"
    )
    for number in found:
        if settings.IMPORT_PRIVATE_ADDRESSES or is_public(number):
            seconds = min(CONNECT_SECONDS, max(deadline - time.monotonic(), 0.001))
            try:
                return socket.create_connection((number, port), seconds)
            except OSError as error:
                failure = error
    raise failure


def _cut(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)

"""Environment variables, taken as they are written. An empty one counts as not set.

django-environ's own readers take a value that starts with `$` for the name of another variable.
"""

import os
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from environ import Env


def text(name: str, default: str = "") -> str:
    value = os.environ.get(name) or default
    if value.startswith("$") and value.lstrip("$") in os.environ:
        sys.exit(f"{name} is {value}, but gwap expands no variables. Set it to the value itself.")
    return value


def required(name: str) -> str:
    return text(name) or sys.exit(f"Set {name}.")


def flag(name: str) -> bool:
    return bool(Env.parse_value(text(name), bool))


def number(name: str, default: int) -> int:
    try:
        return int(text(name) or default)
    except ValueError:
        sys.exit(f"{name} must be a whole number.")


def names(name: str) -> list[str]:
    """Separated by commas, spaces or both. Caddy, which reads the host names, needs spaces."""
    return text(name).replace(",", " ").split()


def folder(name: str, default: str) -> Path:
    if (path := text(name, default)).startswith("$"):
        sys.exit(f"{name} is {path}, but gwap expands no variables. Set it to the path itself.")
    return Path(path).expanduser().resolve()


def url(name: str, example: str) -> str:
    """The message leaves the value out, as it may hold a password."""
    value = text(name)
    if value and "://" not in value:
        sys.exit(f"{name} must be an address such as {example}.")
    return value


def redis_url(name: str) -> str:
    """With TLS, it asks for the certificate to be checked. Unasked, Celery accepts any."""
    address = url(name, "redis://host:6379/0")
    if (parts := urlsplit(address)).scheme != "rediss":
        return address
    options = dict(parse_qsl(parts.query))
    # Celery's manual writes CERT_REQUIRED, which the cache's client knows only as `required`.
    options["ssl_cert_reqs"] = (
        options.get("ssl_cert_reqs", "required").removeprefix("CERT_").lower()
    )
    return parts._replace(query=urlencode(options)).geturl()

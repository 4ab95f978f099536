"""Environment variables, taken as they are written. An empty one counts as not set.

django-environ's own readers take a value that starts with `$` for the name of another variable.
"""

import os
import secrets
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.files import locks
from environ import Env

# The lengths differ, so that a key that release 0.1.0 made can be told from a later one.
KEY_LENGTH = 64
KEY_LENGTH_IN_0_1_0 = 67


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
    """A list separated by commas or spaces. Caddy reads the same host names, and needs spaces."""
    return text(name).replace(",", " ").split()


def folder(name: str, default: str) -> Path:
    if (path := text(name, default)).startswith("$"):
        sys.exit(f"{name} is {path}, but gwap expands no variables. Set it to the path itself.")
    return Path(path).expanduser().resolve()


def url(name: str, example: str) -> str:
    """An address. The error leaves the value out, as it may hold a password."""
    value = text(name)
    if value and "://" not in value:
        sys.exit(f"{name} must be an address such as {example}.")
    return value


def redis_url(name: str) -> str:
    """With TLS, add the option that checks the certificate. Without it, Celery accepts any."""
    address = url(name, "redis://host:6379/0")
    if (parts := urlsplit(address)).scheme != "rediss":
        return address
    options = dict(parse_qsl(parts.query))
    # Celery's manual writes CERT_REQUIRED, which the cache's client knows only as `required`.
    options["ssl_cert_reqs"] = (
        options.get("ssl_cert_reqs", "required").removeprefix("CERT_").lower()
    )
    return parts._replace(query=urlencode(options)).geturl()


def secret_key(given: str, path: Path) -> str:
    """The key that the operator gave, or else the one in `path`."""
    if given.startswith("$") and path.exists():
        stored = path.read_text().strip()
        if stored != given and len(stored) == KEY_LENGTH_IN_0_1_0:
            sys.exit(
                "gwap 0.1.0 ignored a GWAP_SECRET_KEY that starts with $, and used the key in "
                f"{path}. Unset GWAP_SECRET_KEY to go on with that one. Or rename that file to "
                "use yours: then every player is signed out, guests lose their points, and "
                "workers get new pseudonyms in exports."
            )
    return given or stored_secret(path)


def stored_secret(path: Path) -> str:
    """The secret in `path`, made on first use and readable by its owner alone."""
    path.touch(mode=0o600)
    with path.open("r+") as file:
        locks.lock(file, locks.LOCK_EX)  # Processes that start together must get the same key.
        if not (secret := file.read().strip()):
            file.write(secret := secrets.token_urlsafe(KEY_LENGTH)[:KEY_LENGTH])
        return secret

"""Django's settings. An operator changes them only through environment variables."""

import sqlite3
import sys
from logging import LogRecord
from pathlib import Path
from typing import Any

from csp.constants import NONCE, NONE, SELF
from environ import Env

from gwap import variables

# A wheel holds the templates and static files inside the package. A checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = variables.folder("GWAP_DATA_DIR", "~/.gwap")
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
DATABASE_URL = variables.url("DATABASE_URL", "postgres://user:password@host/gwap")
REDIS_URL = variables.redis_url("REDIS_URL")
S3_BUCKET = variables.text("GWAP_S3_BUCKET")

DEMO = variables.flag("GWAP_DEMO")
if DEMO:
    DATA_DIR, DATABASE_URL, REDIS_URL, S3_BUCKET = DATA_DIR / "demo", "", "", ""
    DATA_DIR.mkdir(mode=0o700, exist_ok=True)
    SESSION_COOKIE_NAME = "demo_sessionid"  # Cookies are shared by all ports of a host.

if S3_BUCKET and not variables.text("GWAP_SECRET_KEY"):
    sys.exit("With GWAP_S3_BUCKET, set GWAP_SECRET_KEY: each machine would make its own.")

DEBUG = variables.flag("GWAP_DEBUG")
SECRET_KEY = variables.secret_key(variables.text("GWAP_SECRET_KEY"), DATA_DIR / "secret")
ALLOWED_HOSTS = variables.names("GWAP_ALLOWED_HOSTS") or ["localhost", "127.0.0.1", "[::1]"]

LOGIN_PROVIDERS = [name.lower() for name in variables.names("GWAP_LOGIN_PROVIDERS")]

INSTALLED_APPS = [
    "gwap",
    *variables.names("GWAP_APPS"),
    "games.play",
    "games.studio",
    "games.api",
    "games.demo",
    "games.reports",
    "games.datasets",
    "games.rewards",
    "games.imports",
    "games.design",
    "games.audits",
    "games.aggregation",
    "games.rounds",
    "games.players",
    "games.tasks",
    "games.catalog",
    "games.jobs",
    "games.db",
    "django_htmx",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    *(f"allauth.socialaccount.providers.{name}" for name in LOGIN_PROVIDERS),
    "games.studio.config.StudioAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "gwap.health.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "gwap.transfers.TransferMiddleware",
    "gwap.middleware.StaticFilesMiddleware",
    "games.play.accounts.double_clicks.repeat_first_reply",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "games.tasks.middleware.ImageHostsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "gwap.middleware.LineEndsMiddleware",
    "gwap.middleware.NotInstalledMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
SESSION_ENGINE = "games.play.sessions"
# In a cookie, an unread message would outlive signing out and reach the device's next player.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
ROOT_URLCONF = "gwap.urls"
WSGI_APPLICATION = "gwap.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if DATABASE_URL:
    database = Env.db_url_config(DATABASE_URL)
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "gwap.sqlite3"}
if database["ENGINE"].endswith("sqlite3"):
    if sqlite3.sqlite_version_info < (3, 35):  # Play needs RETURNING, which came in 3.35.
        sys.exit(
            f"gwap needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
            "Use a newer build of Python, or PostgreSQL: set DATABASE_URL."
        )
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",  # Otherwise a write after a read fails, and does not wait.
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # A pooler would lose such cursors. games/db/receivers.py turns them on if it finds no pooler.
    database["DISABLE_SERVER_SIDE_CURSORS"] = True
DATABASES = {"default": database | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = REDIS_URL or "memory://localhost"  # Kombu warns if there is no host.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    # Play must not wait for a broker that is down.
    {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
    if REDIS_URL
    else {"polling_interval": 0.2}
)
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
SWEEP_SECONDS = 5
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # It keeps no file, so any machine can run it.

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # Files are served from the package, so nothing is collected.
STORAGES = {
    "default": {"BACKEND": "games.files.storages.MediaStorage"},
    "private": {  # It has no public address, because exports hold the answers to controls.
        "BACKEND": "games.files.storages.FolderStorage",
        "OPTIONS": {"location": DATA_DIR / "private"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET:
    bucket, _, prefix = S3_BUCKET.removeprefix("s3://").partition("/")
    for alias, backend, folder in (
        ("default", "games.files.s3.BucketMediaStorage", "media"),
        ("private", "games.files.s3.BucketStorage", "private"),
    ):
        location = f"{prefix.strip('/')}/{folder}".lstrip("/")
        STORAGES[alias] = {
            "BACKEND": backend,
            "OPTIONS": {"bucket_name": bucket, "location": location},
        }
SCRATCH_DIR = DATA_DIR / "writing"  # The system's temporary folder may be small, or in memory.
SCRATCH_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
MEDIA_ROOT = DATA_DIR / "media"
MEDIA_URL = "/media/"
IMPORT_PRIVATE_ADDRESSES = variables.flag("GWAP_IMPORT_PRIVATE_ADDRESSES")

# Only rate limits are cached, and for two minutes the replies to account forms.
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "games.play.accounts.caches.RedisOrMemoryCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_connect_timeout": 0.5, "socket_timeout": 0.5},
        }
    }
    CACHES["replies"] = CACHES["default"]
else:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        },
        # Every web process reads these. They hold cookies, so they are not where backups look.
        "replies": {
            "BACKEND": "games.play.accounts.caches.FolderOrMemoryCache",
            "LOCATION": str(DATA_DIR / "replies"),
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        },
    }

ALLAUTH_TRUSTED_PROXY_COUNT = variables.number("GWAP_PROXIES", 0)
if ALLAUTH_TRUSTED_PROXY_COUNT:
    if not variables.names("GWAP_ALLOWED_HOSTS"):
        sys.exit("With GWAP_PROXIES, set GWAP_ALLOWED_HOSTS to the site's host name.")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and its preload list bind other sites: that is for the domain's owner.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["games.api.access.HasCredential"],
    "DEFAULT_SCHEMA_CLASS": "games.api.schema.Schema",
    "EXCEPTION_HANDLER": "games.api.errors.describe_error",
    "NUM_PROXIES": ALLAUTH_TRUSTED_PROXY_COUNT,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "gwap API",
    "DESCRIPTION": "Run games and read their results with a key. Play them with a player's token.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],
}

EMAIL_URL = variables.url("GWAP_EMAIL_URL", "smtp+tls://user:password@host:587")
if EMAIL_URL:
    mail = Env.email_url_config(EMAIL_URL)
    globals().update(mail)
    EMAIL_TIMEOUT = 10
    DEFAULT_FROM_EMAIL = variables.text("GWAP_EMAIL_FROM") or (
        mail["EMAIL_HOST_USER"]
        if "@" in (mail["EMAIL_HOST_USER"] or "")
        else f"gwap@{ALLOWED_HOSTS[0].lstrip('.')}"
    )

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
GUEST_DAYS = max(1, variables.number("GWAP_GUEST_DAYS", 365))
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "games.play.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {"signup": "games.play.accounts.forms.SignupForm"}
SOCIALACCOUNT_FORMS = {"signup": "games.play.accounts.forms.SocialSignupForm"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", *(["email"] if EMAIL_URL else [])]
ACCOUNT_USERNAME_VALIDATORS = "games.players.names.USERNAME_VALIDATORS"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_RATE_LIMITS = {  # These are generous, since a whole class shares one address.
    "guest": "300/10m/ip",
    "signup": "150/10m/ip",
    "login": "300/10m/ip",
    "login_failed": "150/10m/ip,10/10m/key",
    "reset_password": "60/10m/ip,3/10m/key",
    "reset_password_from_key": "150/10m/ip",
}
SOCIALACCOUNT_AUTO_SIGNUP = False  # Otherwise a real name would become the player's public name.
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {
    name: {
        "APP": {
            "client_id": variables.required(f"GWAP_{name.upper()}_CLIENT_ID"),
            "secret": variables.required(f"GWAP_{name.upper()}_SECRET"),
        }
    }
    for name in LOGIN_PROVIDERS
}
if "openid_connect" in LOGIN_PROVIDERS:
    SOCIALACCOUNT_PROVIDERS["openid_connect"]["APP"].update(
        provider_id="sso",
        name=variables.text("GWAP_OPENID_CONNECT_NAME", "OpenID"),
        settings={"server_url": variables.required("GWAP_OPENID_CONNECT_URL")},
    )
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, NONCE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("it", "Italiano")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = variables.text("GWAP_TIME_ZONE", "UTC")


def without_secrets(record: LogRecord) -> bool:
    """Name a failed request by its route: a path may hold a password reset's key."""
    if match := getattr(getattr(record, "request", None), "resolver_match", None):
        request = record.request  # type: ignore[attr-defined]
        record.msg = record.getMessage().replace(request.path, f"{request.method} /{match.route}")
        record.args = ()
    return True


LOG_LEVEL = variables.text("GWAP_LOG_LEVEL").upper() or ("INFO" if REDIS_URL else "WARNING")
if LOG_LEVEL not in ("INFO", "WARNING", "ERROR"):
    sys.exit("GWAP_LOG_LEVEL must be info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            "filters": [without_secrets],
            "level": LOG_LEVEL,
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "games": {"level": "INFO"},
        "gwap": {"level": "INFO"},
    },
}

import secrets

from django.db import models


def new_token() -> str:
    return secrets.token_urlsafe(24)


class SetupToken(models.Model):
    """The right to make a site's first admin. There is at most one row, deleted by its use."""

    token = models.CharField(max_length=50, default=new_token)

    def __str__(self) -> str:
        return "Setup token"


class Submission(models.Model):
    """The latest post from one page of the admin, kept to recognise a repeat of it."""

    page = models.CharField(max_length=64, unique=True)  # A digest of the page's CSRF token.
    content = models.CharField(max_length=64)  # A digest of what was posted.
    location = models.TextField(blank=True)  # Where the post led. It is empty while the post runs.
    status = models.PositiveSmallIntegerField(null=True)
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Submission {self.pk}"

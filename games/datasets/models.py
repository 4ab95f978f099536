from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages
from django.core.validators import RegexValidator
from django.db import models

from games.catalog.models import Game


class Export(models.Model):
    """A file that someone asked for, which a job writes."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="exports")
    what = models.CharField(max_length=20)
    format = models.CharField(max_length=10)
    rows = models.IntegerField(null=True, help_text="In the finished file.")
    size = models.BigIntegerField(null=True, help_text="Of the finished file, in bytes.")
    error = models.TextField(blank=True)  # This outlasts the job that failed.
    file = models.CharField(max_length=200, blank=True, editable=False)  # It is a private file.
    # For a bundle, this is a hash of what it was made from, which tells when it is outdated.
    basis = models.CharField(max_length=64, blank=True, editable=False)
    flagged = models.IntegerField(
        default=0, help_text="Tasks held out of a bundle because their flags awaited review."
    )
    # A bundle holds the game's tasks up to `last_task`, but for those in `left_out`. Both are ids.
    last_task = models.BigIntegerField(default=0, editable=False)
    left_out = models.JSONField(default=list, editable=False)
    requested_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, help_text="When it was done, or failed.")

    def __str__(self) -> str:
        return f"{self.game.slug}-{self.what}.{self.format}"

    def open(self) -> File:
        """Raises FileNotFoundError unless it is done and its file is still there."""
        if not self.file:
            raise FileNotFoundError(f"{self} is not written.")
        return storages["private"].open(self.file)


class Publication(models.Model):
    """What a game's bundles hold and say, and which of them is public."""

    class Licence(models.TextChoices):  # The values are SPDX ids.
        CC0 = "CC0-1.0", "CC0 1.0: public domain"
        CC_BY = "CC-BY-4.0", "CC BY 4.0: give credit"
        CC_BY_SA = "CC-BY-SA-4.0", "CC BY-SA 4.0: give credit, share alike"
        CC_BY_NC = "CC-BY-NC-4.0", "CC BY-NC 4.0: give credit, not for commerce"
        CC_BY_NC_SA = "CC-BY-NC-SA-4.0", "CC BY-NC-SA 4.0: as BY-NC, and share alike"
        ODC_BY = "ODC-By-1.0", "ODC-By 1.0: give credit"
        ODBL = "ODbL-1.0", "ODbL 1.0: give credit, share alike"

    game = models.OneToOneField(Game, models.CASCADE, related_name="+")
    licence = models.CharField(max_length=20, choices=Licence, blank=True)
    creator = models.CharField(
        max_length=200, blank=True, help_text="The people or the institution behind the data set."
    )
    url = models.CharField(
        "web page",
        max_length=500,
        # URLValidator would refuse the host names of a local network.
        validators=[
            RegexValidator(r"^https?://\S+\Z", "Give an address such as https://example.org.")
        ],
        blank=True,
        help_text="Where people find the data set: the game's page, or one in a repository.",
    )
    citation = models.TextField(blank=True, help_text="How to cite it: a sentence, or BibTeX.")
    columns = models.JSONField("imported columns", default=list, blank=True)
    media = models.BooleanField(
        "include the images and recordings",
        default=False,
        help_text="As players got them. Only if the licence may cover them.",
    )
    all_words = models.BooleanField(
        "include words that nobody agreed on",
        default=False,
        help_text="They are players' unchecked text, and may be rude or name someone.",
    )

    bundle = models.OneToOneField(Export, models.SET_NULL, null=True, editable=False)
    published_at = models.DateTimeField(null=True, editable=False)
    last_seq = models.BigIntegerField(default=0, editable=False)  # The game's, when published.

    def __str__(self) -> str:
        return f"The publication of {self.game}"

    @classmethod
    def of(cls, game: Game) -> "Publication":
        """The game's publication, which is unsaved until a designer has made a choice."""
        publication = cls.objects.select_related("bundle").filter(game=game).first() or cls()
        publication.game = game
        return publication

    @property
    def licence_url(self) -> str:
        return self.licence and f"https://spdx.org/licenses/{self.licence}.html"

    @property
    def page_url(self) -> str:
        """The address that a designer gave, or else the game's page on the site's first host."""
        scheme = "https" if settings.SECURE_PROXY_SSL_HEADER else "http"
        host = settings.ALLOWED_HOSTS[0].lstrip(".").replace("*", "localhost")
        return self.url or f"{scheme}://{host}{self.game.get_absolute_url()}"


class Report(models.Model):
    """Figures that take too long to work out while someone waits."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="reports", db_index=False)
    name = models.CharField(max_length=20)
    figures = models.JSONField()
    as_of = models.DateTimeField()
    basis = models.TextField(help_text="Marks the state of the game that they show.")
    seconds = models.FloatField(help_text="How long they took to work out.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "name"], name="report_once")]

    def __str__(self) -> str:
        return f"The {self.name} of {self.game}"

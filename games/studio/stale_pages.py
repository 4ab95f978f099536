"""Saving a page that was left open must not undo what others have saved since.

An edit form carries a fingerprint of each value that it showed. A field that the user did not edit
keeps its present value. One that was changed both on the page and elsewhere is a conflict, and
nothing is saved. A page from a release that wrote no fingerprints is refused.
"""

from collections.abc import Mapping
from functools import cached_property, wraps
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import connection, models
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.text import Truncator

from games.catalog.models import plain_text
from games.tasks.middleware import View

INPUT_NAME = "as_shown"
FROM_BEFORE_UPGRADE = (
    "Nothing was changed, because your page was loaded before the site was upgraded. "
    "Please make your change again."
)


class PageFromBeforeUpgrade(Exception):
    """The posted form does not say what its page showed, so saving it could undo newer work."""


def posted_page_state(posted: Mapping[str, Any], name: str) -> str | None:
    """The hidden input that says what the page showed, or None for a script's post.

    A post from a page is known by its CSRF field, and must have the input.
    """
    if name not in posted and "csrfmiddlewaretoken" in posted:
        raise PageFromBeforeUpgrade
    return posted.get(name)


def refuse_pages_from_before_upgrade(view: View) -> View:
    @wraps(view)
    def respond(request: HttpRequest, *args: Any, **options: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **options)
        except PageFromBeforeUpgrade:
            messages.error(request, FROM_BEFORE_UPGRADE)
            page = request.headers.get("Referer", "")
            is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
            return HttpResponseRedirect(page if is_ours else reverse("admin:index"))

    return respond


def fingerprint(value: object) -> str:
    return sha256(plain_text(str(value)).encode()).hexdigest()[:12]


def fingerprints_input(values: Mapping[str, object], name: str = INPUT_NAME) -> str:
    """The hidden input for a page that shows these values."""
    prints = urlencode({key: fingerprint(value) for key, value in values.items()})
    return forms.HiddenInput().render(name, prints)


def changed_since(
    posted: Mapping[str, Any], values: Mapping[str, object], name: str = INPUT_NAME
) -> set[str]:
    """The keys that were changed, added or removed since the posting page was loaded."""
    if (prints := posted_page_state(posted, name)) is None:
        return set()
    shown = QueryDict(prints).dict()
    present = {key: fingerprint(value) for key, value in values.items()}
    return {key for key in shown | present if shown.get(key) != present.get(key)}


def conflict(what: str) -> ValidationError:
    return ValidationError(
        f"While this page was open, {what}. Nothing was saved. "
        "To make your change all the same, send the form again."
    )


def as_displayed(widget: forms.Widget, value: Any) -> object:
    """Normalise a value, so that a stored one equals what a browser posts if it is not edited."""
    if isinstance(widget, forms.MultiWidget):
        return [as_displayed(*part) for part in zip(widget.widgets, value, strict=True)]
    if isinstance(widget, forms.CheckboxInput):
        return bool(value)
    if isinstance(widget, forms.ColorInput):  # A browser posts a colour in lower case.
        return str(value or "").lower()
    widget = getattr(widget, "widget", widget)  # The admin wraps the widgets of relations.
    text = widget.format_value(value)
    return sorted(filter(None, text)) if isinstance(text, list) else str(text or "")


class MergedField(forms.BoundField):
    """A field whose data is the posted value if the user edited it, or else the stored one."""

    form: "MergingForm"

    @property
    def stored(self) -> Any:
        """The present value, in the shape of posted data."""
        value, widget = self.field.prepare_value(self.initial), self.field.widget
        return widget.decompress(value) if isinstance(widget, forms.MultiWidget) else value

    @property
    def edited(self) -> bool:
        """Whether the posted value differs from the one that the page showed."""
        if isinstance(self.field, forms.FileField):
            return super().data is not None
        if (shown := self.form.shown_fingerprints) is None:
            return True
        posted = fingerprint(as_displayed(self.field.widget, super().data))
        return not self.field.disabled and shown.get(self.name, posted) != posted

    @property
    def data(self) -> Any:
        keep_posted = self.edited or isinstance(self.field, forms.FileField)
        return super().data if keep_posted else self.stored

    @property
    def stored_in_words(self) -> str:
        if isinstance(self.field.widget, forms.CheckboxInput):
            return "on" if self.initial else "off"
        values = self.initial if isinstance(self.initial, list) else [self.initial]
        choices = {str(key): name for key, name in getattr(self.field, "choices", [])}
        words = ", ".join(str(choices.get(str(v), v)) for v in values if v not in (None, ""))
        return f"“{Truncator(words).chars(300)}”" if words else "nothing"


class MergingForm(forms.BaseForm):
    """Saves only the fields that were edited. Its template must render `form.fingerprints`."""

    bound_field_class = MergedField
    instance: Any

    @cached_property
    def shown_fingerprints(self) -> QueryDict | None:
        name = self.add_prefix(INPUT_NAME)
        is_new_row = self.instance._state.adding  # Its page had no stored values to show.
        posted = self.data.get(name) if is_new_row else posted_page_state(self.data, name)
        return None if posted is None else QueryDict(posted)

    @property
    def merged_fields(self) -> list[MergedField]:
        return [field for field in self.visible_fields() if isinstance(field, MergedField)]

    @property
    def stored_values(self) -> dict[str, object]:
        return {f.name: as_displayed(f.field.widget, f.stored) for f in self.merged_fields}

    def fingerprints(self) -> str:
        return fingerprints_input(self.stored_values, self.add_prefix(INPUT_NAME))

    def changed_elsewhere(self) -> set[str]:
        if self.shown_fingerprints is None:
            return set()
        return changed_since(self.data, self.stored_values, self.add_prefix(INPUT_NAME))

    def clean(self) -> Any:
        data = super().clean()
        elsewhere = self.changed_elsewhere()
        for field in self.merged_fields:
            if field.name in elsewhere and field.edited and field.name in self.changed_data:
                self.add_error(field.name, conflict(f"this was set to {field.stored_in_words}"))
        return data


class MergingAdmin:
    """Gives an admin a MergingForm. StudioSite mixes this into every model's admin."""

    def get_form(self, *args: Any, **options: Any) -> Any:
        form = super().get_form(*args, **options)  # type: ignore[misc]
        return type(form.__name__, (MergingForm, form), {})

    def get_object(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        """A save reads its row under a lock, so that nothing changes before it writes."""
        row = super().get_object(request, *args, **options)  # type: ignore[misc]
        if row and request.method == "POST" and connection.in_atomic_block:
            lock(getattr(row, "game", row))  # Lock the game first, as play does, or they deadlock.
            return super().get_object(request, *args, **options)  # type: ignore[misc]
        return row


def lock(row: models.Model) -> None:
    type(row)._default_manager.select_for_update(no_key=True).filter(pk=row.pk).first()

"""The file to import, and the choices that its preview offers."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from games.imports.sources import ALL_TABLES, NO_TABLE, Layout, roles
from games.tasks.models import Upload

MAX_UPLOAD = 100_000_000_000
TOO_LARGE = f"The file is larger than {MAX_UPLOAD // 10**9} GB. Split it, and import each part."
ROLE_NAMES = {"truth": "Known label", "lat": "Latitude", "lon": "Longitude"}
ENCODINGS = {
    "": "Automatic",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "mac_roman": "Older Mac",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
FOLDER_CHOICES = [
    ("", "Decide by their names"),
    ("True", "These folders are labels"),
    ("False", "These folders are not labels"),
]


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"data-limit": MAX_UPLOAD, "data-too-large": TOO_LARGE})
    )

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > MAX_UPLOAD:
            raise forms.ValidationError(TOO_LARGE)
        return file


class ChoicesForm(forms.Form):
    """The choices under a preview. It has only the fields that apply to the uploaded file."""

    def __init__(self, upload: Upload, data: Any = None) -> None:
        report, layout = upload.report, Layout(**upload.report["layout"])
        shown: dict[str, Any] = {"table": layout.table, "sheet": layout.sheet, **layout.roles}
        if layout.header_row is not None:
            shown["header_row"] = layout.header_row
        advised = report.get("advised_options", [])
        labels = "\n".join(upload.choices.get("labels", []))
        super().__init__(data, initial=upload.choices | shown | {"labels": labels})
        self.upload = upload
        self.chose_header = upload.choices.get("header_row") is not None
        if layout.tables:
            several = [(ALL_TABLES, "All that list tasks")] if len(layout.tables) > 1 else []
            tables = [*_as_choices(layout.tables), *several, (NO_TABLE, "None: files only")]
            self.offer("table", "Table", tables)
        if len(layout.sheets) > 1:
            self.offer("sheet", "Sheet", _as_choices(layout.sheets))
        if layout.header_row is not None or "header-row" in advised or self.chose_header:
            self.fields["header_row"] = forms.IntegerField(
                required=False,
                min_value=0,
                help_text="The row with the columns' names, or 0 if there is none.",
            )
        for role in layout.roles:
            name = ROLE_NAMES.get(role, role.capitalize())
            self.offer(role, f"{name} column", [("", "None"), *_as_choices(layout.columns)])
        if layout.roles:
            self.fields["row_numbers"] = forms.BooleanField(
                label="Use row numbers as ids",
                required=False,
                help_text="Then keep the rows in their order if you send the file again.",
            )
        if layout.other_files:
            self.fields["other_files"] = forms.BooleanField(
                label="Add the files that no row names", required=False
            )
        if layout.has_folders:
            self.fields["folder_labels"] = forms.NullBooleanField(
                label="Folders", required=False, widget=forms.Select(choices=FOLDER_CHOICES)
            )
        if "encoding" in advised or layout.has_text or self.initial.get("encoding"):
            self.offer(
                "encoding", "Encoding", ENCODINGS.items(), "Change it if accents look wrong."
            )
        kind = upload.game.kind
        if kind.fewest_labels:
            self.fields["labels"] = forms.CharField(
                label="Labels to add",
                required=False,
                widget=forms.Textarea({"rows": 2}),
                help_text="One on each line. A row whose known label the game lacks is rejected.",
            )
        pools = "each label" if kind.one_of_a_list else " and for ".join(kind.strata_names.values())
        self.fields["controls"] = forms.IntegerField(
            label=f"Controls to keep for {pools}",
            required=False,
            min_value=0,
            help_text="Controls are tasks with a known label, which measure the players. "
            "The rest are opened for players to solve. Leave it empty to keep them all.",
        )
        if report.get("hidden_places") or self.initial.get("show_place"):
            self.fields["show_place"] = forms.BooleanField(
                label="Show players the places",
                required=False,
                help_text="They then see the exact position of each of this game's tasks, on a "
                "map. Leave it off if that would give away a camera, a nest or a home.",
            )
        if report.get("addresses") or self.initial.get("link"):
            self.fields["link"] = forms.BooleanField(
                label="Link to the images, and do not download them",
                required=False,
                help_text="Players can then see each image's address, which gives a control away "
                "if it names the label or a folder of controls. The other site sees the players' "
                "visits, and its images are shown as they are, location tags included.",
            )

    def offer(self, name: str, label: str, choices: Iterable[Any], help_text: str = "") -> None:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=list(choices), required=False, help_text=help_text
        )

    @property
    def changed(self) -> set[str]:
        """An empty header row asks for it to be found, which changes nothing if it was found."""
        found_again = not self.chose_header and self.cleaned_data.get("header_row") is None
        return set(self.changed_data) - ({"header_row"} if found_again else set())

    def is_previewed(self) -> bool:
        """Whether the preview on the page shows what these choices would read."""
        report = self.upload.report
        # Another number of controls can switch the tasks that the game has.
        harmless = set() if report.get("skipped") or report.get("updated") else {"controls"}
        return "error" not in report and self.changed <= harmless

    def choices(self) -> dict[str, Any]:
        choices = dict(self.cleaned_data)
        choices["labels"] = [
            line.strip() for line in choices.get("labels", "").splitlines() if line.strip()
        ]
        columns = {role: choices.pop(role) for role in roles() if role in choices}
        # Another table has its own sheets, another sheet its own header, and so on downwards.
        changed = self.changed
        if "row_numbers" in changed and not columns.get("id"):
            columns.pop("id", None)  # The page showed none while the numbers stood in for it.
        if "table" in changed:
            choices |= {"sheet": "", "row_numbers": False}
        if changed & {"table", "sheet"} or not ("header_row" in changed or self.chose_header):
            choices.pop("header_row", None)
        if not changed & {"table", "sheet", "encoding", "header_row"}:
            choices["columns"] = columns
        return choices


def _as_choices(names: list[str]) -> list[tuple[str, str]]:
    return [(name, name[:80]) for name in names]

"""The record of what each figure was drawn from: ``results/figures/manifest.json``."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from luckbar.harness.config import FIGURE_NAME, Config
from luckbar.harness.results import VERSION, Entry, read_generated, write_generated
from luckbar.support.digests import digest_data

FILE = "file:"
"""Marks a file of the project's among the data that a figure read."""

MANIFEST = "manifest.json"
_DIGESTS = {"type": "object", "additionalProperties": {"type": "string"}}
_DRAWING = {
    "function": {"type": "string"},
    "code": _DIGESTS,
    "data": _DIGESTS,
    "file": {"type": "string"},
}
_SCHEMA = {
    "type": "object",
    "required": ["version", "figures"],
    "properties": {
        "version": {"const": VERSION},
        "figures": {
            "type": "object",
            "propertyNames": FIGURE_NAME,
            "additionalProperties": {
                "type": "object",
                "required": list(_DRAWING),
                "properties": _DRAWING,
                "additionalProperties": False,
            },
        },
    },
}


@dataclass(frozen=True)
class Drawing:
    """The function that drew a figure, with digests of its code, the data it read and the file."""

    function: str
    code: dict[str, str]
    data: dict[str, str]
    file: str

    @property
    def digest(self) -> str:
        """What ties a record of provenance to exactly this drawing."""
        return digest_data(asdict(self))


def figure_path(folder: Path, name: str) -> Path:
    """Where the figure ``name`` is saved."""
    return folder / (name if "." in name else f"{name}.svg")


def readable_data(configs: Mapping[str, Config], entries: Mapping[str, Entry]) -> dict[str, Any]:
    """All that a figure may read: results under ``NAME``, and settings under ``config.NAME``."""
    settings = {f"config.{name}": dict(sorted(c.settings.items())) for name, c in configs.items()}
    return {name: entry.values for name, entry in entries.items()} | settings


def load_manifest(path: Path) -> dict[str, Drawing]:
    """The drawings that a manifest records; none when it is missing."""
    if not path.exists():
        return {}
    figures = read_generated(path, _SCHEMA)["figures"]
    return {name: Drawing(**drawing) for name, drawing in figures.items()}


def save_manifest(path: Path, manifest: Mapping[str, Drawing]) -> None:
    """Replace the record."""
    figures = {name: asdict(manifest[name]) for name in sorted(manifest)}
    write_generated(path, {"figures": figures})

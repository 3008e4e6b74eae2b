"""What each result and figure depended on beyond its fingerprint: ``provenance.json``.

There are two such files. The one in ``.luckbar/`` is whole, and says what this checkout computed.
The one beside the results is for other checkouts, and lacks this machine's paths and the digests
of what is private.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from luckbar.harness.results import VERSION, read_generated, write_generated
from luckbar.harness.run_record import RunRecord
from luckbar.support.tracking.dependencies import UNWATCHED, Dependencies, Neighbours
from luckbar.support.tracking.workspace import Unseen

FIGURE = "figure:"
"""Marks a figure's name among those of the experiments."""

_NAMES = {"type": "array"}
_BY_NAME = {"type": "object"}
_DEPENDENCIES = {
    "type": "object",
    "required": ["unseen"],
    "additionalProperties": False,
    "properties": {"unseen": {"enum": list(map(str, Unseen))}}
    | dict.fromkeys(("files", "outputs", "packages", "variables"), _BY_NAME)
    | dict.fromkeys(("required", "byproducts", "private"), _NAMES),
}
_RUN_KEYS = [field.name for field in fields(RunRecord)]
_RUN = {
    "type": "object",
    "required": _RUN_KEYS,
    "additionalProperties": False,
    "properties": dict.fromkeys(_RUN_KEYS, True) | {"seconds": {"type": "number"}},
}
_RECORD = {
    "type": "object",
    "required": ["of", "dependencies"],
    "properties": {"of": {"type": "string"}, "run": _RUN, "dependencies": _DEPENDENCIES},
}
_SCHEMA = {
    "type": "object",
    "required": ["version", "records"],
    "properties": {
        "version": {"const": VERSION},
        "records": {"type": "object", "additionalProperties": _RECORD},
    },
}


@dataclass(frozen=True)
class Provenance:
    """The dependencies of the entry or drawing whose digest is ``of``, and an entry's run."""

    of: str
    dependencies: Dependencies
    run: RunRecord | None = None


def load_provenance(path: Path) -> dict[str, Provenance]:
    """The records in a file; none when it is missing."""
    records: dict[str, Any] = read_generated(path, _SCHEMA)["records"] if path.exists() else {}
    return {
        name: Provenance(
            record["of"],
            Dependencies.from_stored(record["dependencies"]),
            RunRecord(**record["run"]) if "run" in record else None,
        )
        for name, record in records.items()
    }


def save_provenance(path: Path, records: Mapping[str, Provenance]) -> None:
    """Replace the file."""
    stored = {
        name: {"of": record.of}
        | ({"run": asdict(record.run)} if record.run else {})
        | {"dependencies": record.dependencies.stored()}
        for name, record in sorted(records.items())
    }
    write_generated(path, {"records": stored})


def neighbours_of(
    records: Collection[tuple[str, Provenance]], earlier: Collection[str]
) -> Neighbours:
    """What has been written, for a computation that runs after the experiments ``earlier``."""
    outputs: dict[str, set[str | None]] = defaultdict(set)
    not_before: set[str] = set()
    for name, record in records:
        written = (
            dict.fromkeys(record.dependencies.byproducts, UNWATCHED) | record.dependencies.outputs
        )
        for file, digest in written.items():
            outputs[file].add(digest)
        if name not in earlier:
            not_before.update(written)
    return Neighbours(dict(outputs), frozenset(not_before))

"""The format of ``results.json``."""

import json
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from luckbar.errors import InputError
from luckbar.support.digests import digest_data
from luckbar.support.documents import (
    Document,
    check_version,
    load_document,
    shown,
    validate,
)
from luckbar.support.files import write_atomic
from luckbar.support.json_data import json_data

VERSION = 1
SCHEMA_FILE = Path(__file__).with_name("results.schema.json")
_INSTALLED = "site-packages:"
_MEND = "Restore the file from version control, or delete it and run `luckbar run`."


@dataclass(frozen=True)
class Fingerprint:
    """Digests of a config, of each code and input file, of the results, and of those it needs."""

    config: str
    code: dict[str, str]
    inputs: dict[str, str]
    results: str
    needs: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """What one experiment returned, and what it was computed from."""

    values: dict[str, Any]
    fingerprint: Fingerprint

    def stored(self) -> dict[str, Any]:
        """The entry as the file holds it."""
        fingerprint = dict(vars(self.fingerprint))
        if not self.fingerprint.needs:
            del fingerprint["needs"]
        return self.values | {"fingerprint": fingerprint}

    @cached_property
    def digest(self) -> str:
        """What ties a record of provenance to exactly this entry."""
        return digest_data(self.stored())


def installed_name(path: Path) -> str:
    """The name in a fingerprint of an installed package's file; "" for any other file."""
    packages = Path(sysconfig.get_path("purelib")).resolve()
    if (place := path.resolve()).is_relative_to(packages):
        return _INSTALLED + place.relative_to(packages).as_posix()
    return ""


def input_path(root: Path, name: str) -> Path:
    """Where an input that a fingerprint names is, for the project in ``root``."""
    if name.startswith(_INSTALLED):
        return Path(sysconfig.get_path("purelib"), name.removeprefix(_INSTALLED))
    return root / name


def load_results(path: Path) -> dict[str, Entry]:
    """The validated entries of a results file; none when the file is missing."""
    if not path.exists():
        return {}
    data = read_generated(path, json.loads(SCHEMA_FILE.read_bytes()))
    return {name: _entry(stored) for name, stored in data.items() if name != "version"}


def read_generated(path: Path, schema: Mapping[str, Any]) -> Any:
    """A JSON file that a run wrote, checked against its version and schema."""
    name = shown(path)
    try:
        data = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
        return _checked(Document(name, data), schema)
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg.lower()}."
        raise InputError(cause, f"{name}:{error.lineno}", _MEND) from None
    except ValueError as error:
        fault = error if isinstance(error, InputError) else InputError(f"{error}.", name)
    try:  # JSON is YAML, whose slower reader knows the lines
        _checked(load_document(path), schema)
    except InputError as located:
        fault = fault if fault.cause.startswith("The result ") else located
    raise InputError(fault.cause, fault.where, fault.mend if "Upgrade" in fault.mend else _MEND)


def save_results(path: Path, entries: Mapping[str, Entry]) -> None:
    """Replace a results file."""
    write_generated(path, {name: entries[name].stored() for name in sorted(entries)})


def write_generated(path: Path, data: Mapping[str, Any]) -> None:
    """Save ``data`` as versioned JSON, one value to a line so that it diffs well."""
    write_atomic(path, json.dumps({"version": VERSION, **data}, indent=1, allow_nan=False) + "\n")


def _checked(document: Document, schema: Mapping[str, Any]) -> Any:
    check_version(document, VERSION)
    validate(document, schema)
    try:
        json.dumps(document.data, allow_nan=False)
    except ValueError:
        try:
            json_data(document.data, strict=True)
        except InputError as error:
            raise InputError(error.cause, document.name) from None
    return document.data


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keys and values as a dict, where a second key may not hide the first."""
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("A key is repeated")
    return members


def _entry(stored: dict[str, Any]) -> Entry:
    values = {key: value for key, value in stored.items() if key != "fingerprint"}
    return Entry(values, Fingerprint(**stored["fingerprint"]))


def parse_results(text: bytes) -> dict[str, Entry]:
    """The entries of a results file's text; none when it is not such a file."""
    try:
        return {name: _entry(e) for name, e in json.loads(text).items() if name != "version"}
    except ValueError, KeyError, TypeError, AttributeError:
        return {}

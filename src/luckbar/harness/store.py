"""Changes to a folder of results. Each is atomic, and runs that overlap take turns."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

lazy from filelock import FileLock

from luckbar.harness.manifest import MANIFEST, Drawing, figure_path, load_manifest, save_manifest
from luckbar.harness.project import Project
from luckbar.harness.provenance import FIGURE, Provenance, load_provenance, save_provenance
from luckbar.harness.results import Entry, load_results, save_results
from luckbar.harness.run_record import RunRecord
from luckbar.support.digests import digest_file
from luckbar.support.files import private_folder, write_atomic
from luckbar.support.tracking.dependencies import Dependencies


@dataclass(frozen=True)
class ResultStore:
    """A project's real results, or those of a trial run in the folder ``.luckbar/<scratch>``.

    A run looks at each file many times, so one is parsed again only when its bytes have changed.
    """

    project: Project
    scratch: str = ""
    _parsed: dict[Path, tuple[bytes | None, Any]] = field(default_factory=dict, compare=False)

    @property
    def state_dir(self) -> Path:
        return self.project.state_dir / self.scratch

    @property
    def results_file(self) -> Path:
        real = self.project.results_file
        return self.state_dir / real.name if self.scratch else real

    @property
    def figures_dir(self) -> Path:
        return self.results_file.with_name(self.project.figures_dir.name)

    def load(self) -> dict[str, Entry]:
        """The entries as they stand now."""
        return self._read(self.results_file, load_results)

    def manifest(self) -> dict[str, Drawing]:
        """What each figure was drawn from."""
        return self._read(self._manifest_file, load_manifest)

    def local_provenance(self) -> dict[str, Provenance]:
        """The records of what this checkout has computed and drawn."""
        return self._read(self._local_file, load_provenance)

    def published_provenance(self) -> dict[str, Provenance]:
        """The records that are committed with the real results."""
        return self._read(self.project.provenance_file, load_provenance)

    def save(self, name: str, entry: Entry, dependencies: Dependencies, run: RunRecord) -> None:
        """Add or replace one entry, keeping what other runs have saved meanwhile."""
        with self._locked():
            entries = self.load() | {name: entry}
            self._record(name, Provenance(entry.digest, dependencies, run))
            self._write(self.results_file, save_results, entries)

    def save_figure(
        self, name: str, content: bytes, drawing: Drawing, dependencies: Dependencies
    ) -> None:
        """Add or replace one figure."""
        path = figure_path(self.figures_dir, name)
        with self._locked():
            self._record(FIGURE + name, Provenance(drawing.digest, dependencies))
            if digest_file(path) != drawing.file:
                write_atomic(path, content)
            self._write(self._manifest_file, save_manifest, self.manifest() | {name: drawing})

    def publish_provenance(self) -> None:
        """Restore this checkout's records to the committed file, where that has lost them."""
        with self._locked():
            current = {name: entry.digest for name, entry in self.load().items()}
            for name, drawing in self.manifest().items():
                current[FIGURE + name] = drawing.digest
            published = self.published_provenance()
            for name, record in self.local_provenance().items():
                is_lost = name not in published or published[name].of != record.of
                if is_lost and current.get(name) == record.of:
                    self._record(name, record)

    def keep_only(self, names: Collection[str], figures: Collection[str]) -> list[str]:
        """Remove the other entries and figures, and name them."""
        wanted = {*names, *(FIGURE + name for name in figures)}
        with self._locked():
            entries, manifest = self.load(), self.manifest()
            if gone := sorted(entries.keys() - set(names)):
                kept = {name: entry for name, entry in entries.items() if name not in gone}
                save_results(self.results_file, kept)
            for name in sorted(manifest.keys() - set(figures)):
                path = figure_path(self.figures_dir, name)
                if digest_file(path) == manifest.pop(name).file:  # else it is the user's own by now
                    path.unlink()
                    gone.append(path.name)
                save_manifest(self._manifest_file, manifest)
            for file, _ in self._provenance_files():
                if (records := self._read(file, load_provenance)).keys() - wanted:
                    save_provenance(file, {key: records[key] for key in records.keys() & wanted})
        return gone

    def _read[T](self, path: Path, load: Callable[[Path], dict[str, T]]) -> dict[str, T]:
        content = path.read_bytes() if path.exists() else None
        if path not in self._parsed or self._parsed[path][0] != content:
            self._parsed[path] = content, load(path)
        return dict(self._parsed[path][1])

    def _write[T](
        self, path: Path, save: Callable[[Path, dict[str, T]], None], records: dict[str, T]
    ) -> None:
        save(path, records)
        self._parsed[path] = path.read_bytes(), dict(sorted(records.items()))

    @property
    def _manifest_file(self) -> Path:
        return self.figures_dir / MANIFEST

    @property
    def _local_file(self) -> Path:
        return self.state_dir / self.project.provenance_file.name

    def _provenance_files(self) -> Iterator[tuple[Path, Callable[[Dependencies], Dependencies]]]:
        """Each file of records, with what of a record goes into it."""
        yield self._local_file, lambda whole: whole
        if not self.scratch:
            yield self.project.provenance_file, Dependencies.published

    def _record(self, name: str, record: Provenance) -> None:
        for file, part in self._provenance_files():
            added = replace(record, dependencies=part(record.dependencies))
            self._write(file, save_provenance, self._read(file, load_provenance) | {name: added})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock(private_folder(self.project.state_dir) / "lock"):
            yield

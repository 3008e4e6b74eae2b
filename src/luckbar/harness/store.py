"""Changes to a folder of results. Each is atomic, and runs that overlap take turns."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

lazy from filelock import FileLock

from luckbar.harness.manifest import Drawing, figure_path, load_manifest, save_manifest
from luckbar.harness.project import Project
from luckbar.harness.provenance import FIGURE, Provenance, load_provenance, save_provenance
from luckbar.harness.results import Entry, load_results, save_results
from luckbar.harness.run_record import RunRecord
from luckbar.support.digests import digest_file
from luckbar.support.files import private_folder, write_atomic
from luckbar.support.tracking.dependencies import Dependencies


@dataclass(frozen=True)
class ResultStore:
    """A project's real results, or those of a trial run in the folder ``.luckbar/<scratch>``."""

    project: Project
    scratch: str = ""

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
        return load_results(self.results_file)

    def local_provenance(self) -> dict[str, Provenance]:
        """The records of what this checkout has computed and drawn."""
        return load_provenance(self._local_file)

    def published_provenance(self) -> dict[str, Provenance]:
        """The records that are committed with the real results."""
        return load_provenance(self.project.provenance_file)

    def save(self, name: str, entry: Entry, dependencies: Dependencies, run: RunRecord) -> None:
        """Add or replace one entry, keeping what other runs have saved meanwhile."""
        with self._locked():
            entries = self.load() | {name: entry}
            self._record(name, Provenance(entry.digest, dependencies, run))
            save_results(self.results_file, entries)

    def save_figure(
        self, name: str, content: bytes, drawing: Drawing, dependencies: Dependencies
    ) -> None:
        """Add or replace one figure."""
        path = figure_path(self.figures_dir, name)
        with self._locked():
            self._record(FIGURE + name, Provenance(drawing.digest, dependencies))
            if digest_file(path) != drawing.file:
                write_atomic(path, content)
            save_manifest(self.figures_dir, load_manifest(self.figures_dir) | {name: drawing})

    def publish_provenance(self) -> None:
        """Restore this checkout's records to the committed file, where that has lost them."""
        with self._locked():
            current = {name: entry.digest for name, entry in self.load().items()}
            for name, drawing in load_manifest(self.figures_dir).items():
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
            entries, manifest = self.load(), load_manifest(self.figures_dir)
            if gone := sorted(entries.keys() - set(names)):
                kept = {name: entry for name, entry in entries.items() if name not in gone}
                save_results(self.results_file, kept)
            for name in sorted(manifest.keys() - set(figures)):
                path = figure_path(self.figures_dir, name)
                if digest_file(path) == manifest.pop(name).file:  # else it is the user's own by now
                    path.unlink()
                    gone.append(path.name)
                save_manifest(self.figures_dir, manifest)
            for file, _ in self._provenance_files():
                if (records := load_provenance(file)).keys() - wanted:
                    save_provenance(file, {key: records[key] for key in records.keys() & wanted})
        return gone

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
            save_provenance(file, load_provenance(file) | {name: added})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock(private_folder(self.project.state_dir) / "lock"):
            yield

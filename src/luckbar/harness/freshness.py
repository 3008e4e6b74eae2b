"""Which results and figures no longer follow from what they were made from.

Nothing here imports an experiment.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from luckbar.harness.config import Config
from luckbar.harness.manifest import FILE, figure_path, readable_data
from luckbar.harness.project import Project
from luckbar.harness.provenance import FIGURE, neighbours_of
from luckbar.harness.results import Entry, input_path
from luckbar.harness.store import ResultStore
from luckbar.support.digests import ABSENT, digest_data
from luckbar.support.documents import shown
from luckbar.support.source import SourceTree
from luckbar.support.tracking.dependencies import Neighbours, Unchecked, first_few, why_changed
from luckbar.support.tracking.workspace import Workspace

_UNCHECKED_NAMED = 20


@dataclass(frozen=True)
class Stale:
    """One experiment or figure that needs a run, and why."""

    name: str
    where: str
    cause: str
    mend: str


@dataclass(frozen=True)
class Freshness:
    """What is stale, and sentences on what could not be checked on this machine."""

    results: list[Stale]
    figures: list[Stale]
    unchecked: list[str]


def check_freshness(
    project: Project, configs: Mapping[str, Config], entries: Mapping[str, Entry]
) -> Freshness:
    """Compare a project's results and figures with all that they were made from."""
    workspace = project.workspace()
    check = FreshnessCheck(workspace, project.code(), ResultStore(project), configs, entries)
    results, figures = list(check.stale_results()), list(check.stale_figures())
    workspace.digests.save()
    return Freshness(results, figures, list(check.unchecked_sentences()))


def config_digest(config: Config) -> str:
    """The digest of what a config asks for. Its figures, stage and quick sizes do not count."""
    return digest_data([config.experiment or [config.command], sorted(config.settings.items())])


class FreshnessCheck:
    """Judges the entries and figures of a store against the project as it stands now."""

    def __init__(
        self,
        workspace: Workspace,
        code: SourceTree,
        store: ResultStore,
        configs: Mapping[str, Config],
        entries: Mapping[str, Entry],
    ) -> None:
        self.workspace, self.code, self.store = workspace, code, store
        self.configs, self.entries = configs, entries
        self.manifest = store.manifest()
        self.data = readable_data(configs, entries)
        self._local, self._published = store.local_provenance(), store.published_provenance()
        self._unchecked = Unchecked()
        self._unrecorded: list[str] = []
        self._code_files: dict[str, Path | None] = {}

    def stale_results(self) -> Iterator[Stale]:
        """Results that are missing, out of date, edited by hand, or without a config."""
        causes: dict[str, str] = {}
        for config in sorted(self.configs.values(), key=lambda one: one.order):
            name, behind = config.name, [one for one in config.needs if one in causes]
            inherited = f"it needs {first_few(behind)}, which must be computed first"
            if name not in self.entries:
                causes[name] = f"There are no results for {name}."
            elif reason := inherited if behind else self.why_stale(name):
                causes[name] = f"The results of {name} are stale: {reason}."
        for name, cause in sorted(causes.items()):
            where = self.configs[name].document.where()
            yield Stale(name, where, cause, f"Run `luckbar run {name}`.")
        for name in sorted(self.entries.keys() - self.configs.keys()):
            cause = f"The results of {name} are stale: there is no such config."
            mend = "Put the config back, or remove the results with `luckbar run --prune`."
            yield Stale(name, shown(self.store.results_file), cause, mend)

    def stale_figures(self) -> Iterator[Stale]:
        """Figures that are missing, edited, or drawn from other data or by other code."""
        functions = {
            name: draw for config in self.configs.values() for name, draw in config.figures.items()
        }
        for name in sorted(functions.keys() | self.manifest.keys()):
            reason, mend = "no config asks for it", "Run `luckbar run --prune`."
            if name in functions:
                reason, mend = self.why_redraw(name, functions[name]), "Run `luckbar run`."
            if reason:
                path = figure_path(self.store.figures_dir, name)
                yield Stale(name, shown(path), f"The figure {name} is stale: {reason}.", mend)

    def unchecked_sentences(self) -> Iterator[str]:
        """What the judgements so far had to leave out."""
        for names, sentence in (
            (
                self._unchecked.files,
                "Files that are absent here, or private to another machine: {}.",
            ),
            (self._unchecked.variables, "Environment variables of another machine: {}."),
            (self._unchecked.packages, "The effect of other package versions: {}."),
            (
                self._unrecorded,
                "All but the config, the code and the listed inputs of {}, as "
                "results/provenance.json has no record of them. `luckbar run` adds one.",
            ),
        ):
            if names:
                yield sentence.format(first_few(sorted(names), _UNCHECKED_NAMED))

    def is_home(self, name: str, digest: str) -> bool:
        """Whether this checkout made the entry or drawing that has this digest."""
        return name in self._local and self._local[name].of == digest

    def neighbours(self, name: str) -> Neighbours:
        """What the project's computations have written, as seen from an experiment or a figure."""
        own = self.configs.get(name)
        earlier = [one.name for one in self.configs.values() if not own or one.order < own.order]
        return neighbours_of([*self._published.items(), *self._local.items()], earlier)

    def why_stale(self, name: str) -> str:
        """What has changed since an experiment was computed; "" when nothing has."""
        config, entry = self.configs[name], self.entries[name]
        recorded = entry.fingerprint
        if recorded.config != config_digest(config):
            return "its config changed"
        if recorded.needs.keys() != set(config.needs):
            return "the list of its needs changed"
        for needed, digest in recorded.needs.items():
            if needed not in self.entries or digest_data(self.entries[needed].values) != digest:
                return f"the results of {needed}, which it needs, changed"
        if changed := self._changed_code(config.experiment, recorded.code):
            return f"{changed} changed"
        for file, digest in recorded.inputs.items():
            now = self.workspace.digests.of(input_path(self.workspace.root, file))
            if now == ABSENT and self._stayed_behind(file, name, entry.digest):
                self._unchecked.files.add(file)
            elif now != digest:
                return f"its input {file} {'is missing' if now == ABSENT else 'changed'}"
        if recorded.results != digest_data(entry.values):
            return "the stored values were edited by hand"
        return self._changed_dependency(name, entry.digest)

    def why_redraw(self, name: str, function: str) -> str:
        """What has changed since a figure was drawn; "" when nothing has."""
        drawing, path = self.manifest.get(name), figure_path(self.store.figures_dir, name)
        if drawing is None or not path.exists():
            return "it has not been drawn"
        if drawing.function != function:
            return "its config names another function"
        if changed := self._changed_code(function, drawing.code):
            return f"{changed} changed"
        now = {
            key: self.workspace.digest(key.removeprefix(FILE))
            if key.startswith(FILE)
            else digest_data(self.data.get(key))
            for key in drawing.data
        }
        if changed := _changed(drawing.data, now):
            return f"its data, {changed}, changed"
        if drawing.file != self.workspace.digests.of(path):
            return "the file was edited"
        return self._changed_dependency(FIGURE + name, drawing.digest)

    def _stayed_behind(self, file: str, name: str, digest: str) -> bool:
        """Whether an absent input is one that no clone gets, such as licensed data.

        Any other was deleted, or its author forgot to commit it.
        """
        is_published = name in self._published and self._published[name].of == digest
        if not is_published or self.is_home(name, digest):
            return False
        is_installed = input_path(self.workspace.root, file) != self.workspace.root / file
        return is_installed or bool(self.workspace.ignored_by_git([file, f"{file}/"]))

    def _changed_code(self, function: str, recorded: Mapping[str, str]) -> str:
        """The recorded files count too, since some may have been imported by a computed name."""
        for name in recorded.keys() - self._code_files.keys():  # Experiments share most of them.
            self._code_files[name] = path if (path := self.code.root / name).is_file() else None
        files = filter(None, map(self._code_files.get, recorded))
        reached = self.code.reached_from([*self.code.files(function), *files])
        return _changed(recorded, self.code.digests(reached))

    def _changed_dependency(self, name: str, digest: str) -> str:
        is_home = self.is_home(name, digest)
        record = (self._local if is_home else self._published).get(name)
        if record is None or record.of != digest:
            self._unrecorded.append(name.replace(FIGURE, "the figure "))
            return ""
        return why_changed(
            record.dependencies,
            self.workspace,
            self.neighbours(name),
            self._unchecked,
            is_home=is_home,
            survey=lambda: self._stamps,
        )

    @cached_property
    def _stamps(self) -> dict[str, str]:
        return self.workspace.survey()


def _changed(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Name the files that differ; those that came or went only if there is no other."""
    edited = [name for name in before if now.get(name, before[name]) != before[name]]
    return first_few(edited or sorted(before.keys() ^ now.keys()))

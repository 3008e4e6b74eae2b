"""The basis of a grid's cells: all that they may depend on, beside their function and their seed.

That is the settings that they read, the experiment's other code, and its files, packages and
variables. It grows while the grid runs. All that the experiment has used so far counts, and not
only what a cell was seen to use, since a cell may get the same from a cache.
"""

import ast
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from luckbar.harness.experiment import Experiment
from luckbar.harness.module_effects import finds_any_name, only_defines, parse, sets_up_a_library
from luckbar.support.digests import digest_data
from luckbar.support.resuming.fingerprint import ModelFingerprint
from luckbar.support.tracking.dependencies import (
    Dependencies,
    Neighbours,
    Unchecked,
    outside_of,
    why_changed,
)
from luckbar.support.tracking.places import is_installed
from luckbar.support.tracking.trace import Trace

_LUCKBAR = Path(__file__).resolve().parents[1]


class StoredBasis(TypedDict):
    """A basis as a journal holds it.

    Attributes
    ----------
    settings, code
        The digest of each setting that was read, and of each file of code.
    dependencies
        The files, packages and variables. A file that was written counts as one that was read.
    outputs, trace
        What was written, and all that was seen. A run that keeps the cells takes these as its own.
    used_before
        The files that the experiment had read or run when the grid began.
    """

    settings: dict[str, str | None]
    code: dict[str, str]
    dependencies: dict[str, Any]
    outputs: list[str]
    trace: dict[str, Any]
    used_before: list[str]


class CellBasis:
    """The basis of the grid that an experiment is beginning.

    Parameters
    ----------
    function, settings
        The fingerprint of the grid's function, and the `setting_digests`.

    Attributes
    ----------
    settings_read
        What the cells have read of the config, as `setting_digests` names it.
    """

    def __init__(
        self, experiment: Experiment, function: ModelFingerprint, settings: dict[str, str]
    ) -> None:
        self._experiment, self._tracker = experiment, experiment.tracker
        self._workspace = experiment.tracker.workspace
        self._digests = settings | {"needs": digest_data(dict(experiment.needed))}
        self._used_before = _files_used(self._tracker.trace)
        self._kept_outputs: list[str] = []
        self.settings_read: set[str] = set()

        # The experiment's own file may list the levels, so it is left out where the function's
        # fingerprint has all of it that matters.
        self._left_out: Path | None = None
        own = experiment.module_file
        modules = self._users_modules()
        if modules is None or any(map(sets_up_a_library, modules.values())):
            self.settings_read.update(self._digests)  # It may be set up from any setting or need.
        elif own in modules and only_defines(modules[own]) and not finds_any_name(function):
            self._left_out = own

    def size(self) -> int:
        """A count that rises whenever the basis grows, and is quick to take."""
        return self._tracker.trace.size() + len(self.settings_read)

    def stored(self) -> StoredBasis:
        """The basis as it stands now."""
        tracker, workspace, trace = self._tracker, self._workspace, self._tracker.trace
        record = self._experiment.dependencies(self._experiment.neighbours)
        # What has been written may have been read since, and a kept cell will not write it again.
        written = {
            workspace.name(path): trace.read.get(path) or workspace.digests.of(Path(path))
            for path in outside_of(trace.temporary, trace.written)
        }
        outputs = {
            name: digest
            for name, digest in record.outputs.items()
            if name in self._kept_outputs or tracker.may_have_made(name)
        }
        record = replace(record, files=record.files | outputs | written, outputs={}, required=[])
        return StoredBasis(
            settings={name: self._digests.get(name) for name in sorted(self.settings_read)},
            code=tracker.code.digests(self._sources()),
            dependencies=record.stored(),
            outputs=sorted(outside_of(written, outputs)),
            trace=trace.stored(),
            used_before=sorted(self._used_before),
        )

    def why_stale(self, earlier: StoredBasis, *, has_lost_cells: bool) -> str:
        """Why the cells of an earlier basis cannot be kept, as a clause; "" if they can."""
        return (
            self._changed_setting(earlier)
            or self._changed_code(earlier)
            or self._dropped_input(earlier, has_lost_cells)
            or self._changed_dependency(earlier)
        )

    def inherit(self, earlier: StoredBasis) -> None:
        """Let the experiment depend on all that the kept cells did."""
        workspace = self._workspace
        trace = Trace.from_stored(workspace.rules, earlier["trace"])
        # A module may have new comments since, which must not pass for an edit during this run.
        trace.modules = {path: workspace.digests.of(Path(path)) for path in trace.modules}
        self._tracker.absorb(trace, is_remote=False)
        self._tracker.outputs.update(str(workspace.path(name)) for name in earlier["outputs"])
        self._kept_outputs = earlier["outputs"]
        self.settings_read.update(earlier["settings"])

    def _users_modules(self) -> dict[Path, ast.Module] | None:
        """The experiment's code, without luckbar's own. None if some of it cannot be read."""
        try:
            return {
                path: parse(path)
                for path in self._sources()
                if not is_installed(str(path)) and not path.is_relative_to(_LUCKBAR)
            }
        except OSError, SyntaxError, ValueError:
            return None

    def _sources(self) -> set[Path]:
        return {path for path in self._tracker.all_sources() if path != self._left_out}

    def _changed_setting(self, earlier: StoredBasis) -> str:
        is_same = all(self._digests.get(name) == one for name, one in earlier["settings"].items())
        return "" if is_same else "a setting that they may read changed"

    def _changed_code(self, earlier: StoredBasis) -> str:
        code = self._tracker.code
        recorded = {path for name in earlier["code"] if (path := code.root / name).is_file()}
        changed = code.digests(recorded | self._sources()).items() ^ earlier["code"].items()
        return f"{min(changed)[0]} changed" if changed else ""

    def _dropped_input(self, earlier: StoredBasis, has_lost_cells: bool) -> str:
        """The results list their inputs, and must list the same ones as a run from nothing would.

        Which cell read which file is not known, so a lost cell casts doubt on all that cells read.
        """
        doubtful = set(earlier["used_before"])
        if has_lost_cells:
            doubtful = _files_used(Trace.from_stored(self._workspace.rules, earlier["trace"]))
        dropped = doubtful - self._used_before
        return f"{self._workspace.name(min(dropped))} may no longer be read" if dropped else ""

    def _changed_dependency(self, earlier: StoredBasis) -> str:
        unchecked = Unchecked()
        why = why_changed(
            Dependencies.from_stored(earlier["dependencies"]),
            self._workspace,
            Neighbours(not_before=self._experiment.neighbours.not_before),
            unchecked,
            is_home=True,
            survey=self._workspace.survey,
        )
        return why or ("" if unchecked == Unchecked() else "they read from another machine")


def _files_used(trace: Trace) -> set[str]:
    return outside_of(trace.temporary, {*trace.read, *trace.modules})

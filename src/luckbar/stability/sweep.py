"""`stability_sweep`: run a model through a plan, and judge it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from luckbar.errors import InputError
from luckbar.stability.caveats import caveats
from luckbar.stability.datasets import Datasets
from luckbar.stability.models import scorer_for
from luckbar.stability.plan import Plan, PlanSource, load_plan
from luckbar.stability.protocol import judge_axes
from luckbar.stability.registration import content_hash, registration_of
from luckbar.stability.result import Stability
from luckbar.stability.runner import Runner, SweepProgress
from luckbar.stats.checks import check_count
from luckbar.support.keywords import checks_keywords
from luckbar.support.loading import explain, import_function, importable, own_modules
from luckbar.support.pool import open_pool
from luckbar.support.resuming.fingerprint import file_digests
from luckbar.support.resuming.kept_cells import KeptCells
from luckbar.support.source import SourceTree
from luckbar.support.wording import counted

MAX_CELLS = 5_000_000

_SCORES_HEADER = b"axis,value,fold,asset,seed,score"


@checks_keywords()
def stability_sweep(
    plan: PlanSource,
    model: Any = None,
    data: Any = None,
    *,
    inputs: Iterable[str | Path] = (),
    cells: str | Path | None = None,
    fresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    code: Mapping[str, Path] | None = None,
    progress: SweepProgress | None = None,
) -> Stability:
    """Sweep one axis at a time, and run later folds only for the axes that pass.

    Parameters
    ----------
    plan
        The path of a YAML plan, or a mapping with its keys.
    model
        A scikit-learn-style estimator, or a function of a `luckbar.stability.models.Cell` that
        returns its score, or a dict with ``score``, ``best_iteration`` and ``decision``.
        By default, the model and the data are those that the plan's ``model`` names.
    data
        ``(X, y)`` indexed by date or ``(X, y, dates)``; or a mapping from each asset to those.
    inputs
        Files and folders that the function reads. Most are found without this. Without any, a
        resumed sweep also fits one kept cell of each asset and fold again, and compares them.
    cells
        The folder for finished cells: by default ``.luckbar/stability`` beside the plan. They are
        reused only while the plan, the model and all that it uses are unchanged.
    fresh
        Fit every cell again.
    jobs, scheduler
        The number of local workers (one a core), or the address of a Dask scheduler.
    code
        Further modules that a cluster's workers need, each under its path from the import root.
    progress
        Called with the stage, the cells done and the stage's total; `print` will do.

    Returns
    -------
    Stability
        The verdicts, with the long table of scores as ``scores``.
    """
    plan = load_plan(plan)
    _require_within_limit(plan, len(plan.assets))  # before the model and the data are loaded
    home = (plan.path.parent if plan.path else Path()).resolve()
    given = [inputs] if isinstance(inputs, str | Path) else inputs
    listed = [home / name for name in plan.content.get("model", {}).get("inputs", ())]
    files = file_digests([*listed, *map(Path, given)])
    folder = home / ".luckbar" / "stability" if cells is None else Path(cells).resolve()
    plan_file = plan.path.resolve() if plan.path else None
    n_jobs = None if jobs is None else check_count("jobs", jobs)
    modules: dict[str, Path] = {}
    with ExitStack() as stack:
        if model is None:
            model, named_data, modules = stack.enter_context(_named_model(plan, home))
            data = named_data() if data is None else data
        if isinstance(data, Mapping) and not plan.assets:
            _require_within_limit(plan, len(data))
        datasets = None if data is None else Datasets(data, plan)
        _require_runnable(plan, len(datasets.assets) if datasets else len(plan.assets))
        scorer = scorer_for(model, plan, has_data=datasets is not None)
        basis = (version("luckbar"), content_hash(plan.content), files, datasets and datasets.parts)
        is_no_input = partial(_is_the_sweeps_own, plan_file)
        kept = stack.enter_context(closing(KeptCells(home, folder, scorer, basis, is_no_input)))
        journal, told = kept.journal, kept.told
        modules |= {**kept.modules, **(code or {})}
        pool = stack.enter_context(open_pool(n_jobs, scheduler, code=modules))
        runner = Runner(plan, scorer, datasets, kept, pool, progress or (lambda *_: None))
        if fresh:
            kept.start_afresh()
        elif reason := kept.why_stale():
            kept.start_afresh()
            told.append(f"No kept cell was reused, as {reason}.")
        elif earlier := next(filter(runner.is_author_of, journal.predecessors()), None):
            kept.take_over(earlier)
            told.append(
                "Cells that luckbar 0.1.0 kept were taken over: on every fold, one of each asset "
                "and of each point was fitted again and gave the same score."
            )
        elif not (files or hasattr(model, "fit") or runner.kept_cells_repeat()):
            kept.start_afresh()
            told.append(
                "Kept cells gave other scores when fitted again, so none was reused: the model "
                "reads something that has changed, or is random beyond its seed."
            )
        axes = judge_axes(plan, runner.fetch)
    if runner.n_resumed:
        told.append(f"Resumed: {counted(runner.n_resumed, 'cell')} came from an earlier run.")
    return Stability(
        source=f"A sweep of {counted(runner.n_fitted + runner.n_resumed, 'fit')}",
        axes=axes,
        plan=plan,
        registration=registration_of(plan, journal.first_time),
        warnings=caveats(plan, axes),
        assumptions=tuple(told),
        scores=runner.scores(),
    )


def _is_the_sweeps_own(plan_file: Path | None, path: Path) -> bool:
    """Whether a file is the plan, a registration or a table of scores."""
    with suppress(OSError):
        if path.suffix == ".csv":
            with path.open("rb") as file:
                return file.read(len(_SCORES_HEADER)) == _SCORES_HEADER
    return path == plan_file or path.name.endswith(".registration.json")


def _require_runnable(plan: Plan, n_assets: int) -> None:
    if not plan.folds:
        mend = "Give them names, or an anchor, n_folds, train and test."
        raise InputError("A sweep needs the plan to list its folds.", plan.where("folds"), mend)
    if n_assets <= 1 and len(plan.seeds) <= 1:
        cause = "One asset with one seed gives no interval, so no axis could pass."
        raise InputError(cause, plan.where("seeds"), "Add assets, or list several seeds.")


def _require_within_limit(plan: Plan, n_assets: int) -> None:
    per_point = max(n_assets, 1) * max(len(plan.seeds), 1)
    n_cells = per_point * len(plan.folds) * sum(len(axis.grid) for axis in plan.axes)
    if n_cells > MAX_CELLS:
        cause = f"The plan has {n_cells:,} cells, and the limit is {MAX_CELLS:,}."
        raise InputError(cause, plan.where("axes"), "Use fewer points, seeds or folds.")


@contextmanager
def _named_model(
    plan: Plan, home: Path
) -> Iterator[tuple[Any, Callable[[], Any], dict[str, Path]]]:
    """The model that a plan names, a function that loads its data, and the modules of both."""
    named = plan.content.get("model", {})
    if ("function" in named) == ("estimator" in named):
        mend = "Give the plan a model with either function or estimator, as module:name."
        raise InputError("The sweep needs one model.", plan.where("model"), mend)
    code = SourceTree(home, (home, home / "src"))
    keys = [key for key in ("function", "estimator", "data") if key in named]

    def call(key: str) -> Any:
        try:
            return found[key]() if key in found else None
        except Exception as error:
            cause = f"The call failed:\n{explain(error)}"
            raise InputError(cause, plan.where("model", key)) from None

    with importable(code):
        found = {
            key: import_function(code, named[key], plan.where("model", key))[1] for key in keys
        }
        model = found["function"] if "function" in found else call("estimator")
        yield model, partial(call, "data"), own_modules(code, [named[key] for key in keys])

"""``luckbar verify``."""

import gc
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from luckbar.cli.status import FAILED
from luckbar.support.text import printable
from luckbar.support.wording import counted
lazy from luckbar.claims.expressions.result_files import SUFFIXES
lazy from luckbar.claims.verify import start_adoption, verify
lazy from luckbar.cli.interactive import ask_for_bindings

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def separate_results[Argument: (str, Path)](
    result_files: Sequence[Path], arguments: Sequence[Argument]
) -> tuple[list[Path], list[Argument]]:
    """All the files of results, and the other arguments.

    In ``--results a.json b.csv``, click takes b.csv for an argument.
    """
    more: list[Argument] = [
        one for one in arguments if result_files and Path(one).suffix.lower() in SUFFIXES
    ]
    return [*result_files, *map(Path, more)], [one for one in arguments if one not in more]


@click.command("verify")
@click.argument(
    "files", nargs=-1, type=click.Path(exists=True, path_type=Path), metavar="[MANUSCRIPT]..."
)
@click.option(
    "--results",
    "result_files",
    multiple=True,
    type=_FILE,
    metavar="FILE...",
    help="Check against these JSON, YAML or CSV files, outside any project.",
)
@click.option("--fix", is_flag=True, help="Rewrite wrong numbers, unless their meaning changes.")
@click.option("--seal", is_flag=True, help="Record a checksum of words that no result determines.")
@click.option("--suggest", is_flag=True, help="Propose a binding for each unbound number.")
@click.option("--write", is_flag=True, help="With --suggest, write in the unambiguous ones.")
@click.option("--interactive", "-i", is_flag=True, help="With --suggest, ask about each number.")
@click.option("--precision", is_flag=True, help="List digits beyond the Monte Carlo error.")
@click.option("--mutate", is_flag=True, help="Alter every claim in memory; list what passes.")
@click.option("--json", "as_json", is_flag=True, help="Print every claim and finding as JSON.")
@click.option("--github", is_flag=True, help="Print the findings as GitHub annotations.")
def command(
    files: tuple[Path, ...],
    result_files: tuple[Path, ...],
    as_json: bool,
    github: bool,
    interactive: bool,
    **steps: bool,
) -> None:
    """Check every number of a manuscript against the results.

    With no arguments, checks the project in the current folder: the manuscripts in paper/, the
    bound numbers of README.md and docs/, and that results and figures are up to date. Name a
    folder to check another project. Exits with 1 when anything fails.
    """
    if as_json + github + interactive > 1:
        raise click.UsageError("Give only one of --json, --github and --interactive.")
    gc.set_threshold(1_000_000)  # Nearly everything that is allocated is kept until the end.
    named_results, manuscripts = separate_results(result_files, files)
    results = named_results or None
    if interactive:
        if steps["write"]:
            written = verify(manuscripts, results=results, write=True).written or []
            click.echo(f"Bound {counted(len(written), 'unambiguous number')}.")
        ask_for_bindings(start_adoption(manuscripts, results))
        steps |= {"suggest": False, "write": False}
    verification = verify(manuscripts, results=results, project=None, **steps)
    if as_json:
        text = json.dumps(verification.to_dict(), indent=1, allow_nan=False)
    else:
        text = verification.to_github() if github else str(verification)
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "backslashreplace").decode(encoding))
    raise SystemExit(0 if verification.passed else FAILED)

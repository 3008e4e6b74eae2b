"""``luckbar keys``."""

import json
from pathlib import Path

import click

from luckbar.cli.verify import separate_results
from luckbar.support.text import one_line
lazy from luckbar.claims.key_search import search_keys
lazy from luckbar.claims.scope import current_results, read_results

_WIDEST_KEY = 70
_LONGEST_VALUE = 80


@click.command("keys", context_settings={"ignore_unknown_options": True})  # as in -0.12
@click.argument("terms", nargs=-1, metavar="[WORD | NUMBER]...")
@click.option(
    "--results",
    "result_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE...",
    help="List these JSON, YAML or CSV files, outside any project.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the keys and values as JSON.")
def command(terms: tuple[str, ...], result_files: tuple[Path, ...], as_json: bool) -> None:
    """List the keys that a manuscript can bind, with their values.

    Each WORD must be in the key, and each NUMBER, such as 0.057 or 5.7%, must be the value
    rounded.
    """
    if option := next((term for term in terms if term.startswith("--")), None):
        raise click.NoSuchOption(option)
    files, words = separate_results(result_files, terms)
    results = read_results(files) if files else current_results()
    found = list(search_keys(results, words))
    if as_json:
        keys = [{"key": key, "value": value, "mc_error": error} for key, value, error, _ in found]
        click.echo(json.dumps(keys, indent=1))
    elif not found:
        click.echo("No key matches." if words else "There are no results.", err=True)
    else:
        width = min(max(len(one.key) for one in found), _WIDEST_KEY)
        lines = (f"{one_line(k.key):<{width}}  {one_line(k.text, _LONGEST_VALUE)}" for k in found)
        click.echo("\n".join(lines))

"""The ``luckbar`` command: finds the subcommand, and gives each way of ending its exit status."""

import atexit
import gc
import importlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from luckbar.cli.status import BAD_INPUT, UNFINISHED, lacking_resource
from luckbar.errors import InputError
from luckbar.support.text import printable

COMMANDS = (
    "audit",
    "placebo",
    "fdr",
    "stability",
    "init",
    "run",
    "verify",
    "keys",
    "paper",
    "export",
    "diff",
)

_BY_SIGNAL = 128  # a shell's status for a signal is this plus the signal's number
_SIGPIPE = 13
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A user's code may need the last collection to close a file.
_RUN_NO_USER_CODE = ("audit", "fdr", "verify", "keys", "paper", "export", "diff")


class _Commands(click.Group):
    """Each subcommand is the ``command`` of the module with its name, imported when asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in _RUN_NO_USER_CODE:
            # The libraries make many lasting objects. Searching those for garbage, as they load
            # and once more at the end, would be a quarter of a small audit's time.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            atexit.register(gc.freeze)
        return importlib.import_module(f"luckbar.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Status 1 means that a check failed, so nothing else may end with it."""
        try:
            with _unwinding_on_signals():
                return super().invoke(ctx)
        except click.UsageError, click.exceptions.Exit:
            raise
        except KeyboardInterrupt, click.Abort:
            _end(_BY_SIGNAL + signal.SIGINT, "\nInterrupted.")
        except BrokenPipeError:
            _end(_BY_SIGNAL + _SIGPIPE)
        except Exception as error:
            _fail(error)


def _fail(error: Exception) -> NoReturn:
    if isinstance(error, InputError | click.ClickException):
        _end(BAD_INPUT, f"Error: {error}")
    if lack := lacking_resource(error):
        _end(UNFINISHED, f"Error: {lack}")
    if isinstance(error, OSError) and error.filename is not None:
        _end(BAD_INPUT, f"Error: {error.filename}: {error.strerror}.")
    if os.environ.get("LUCKBAR_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    _end(UNFINISHED, f"Internal error: {what}. Set LUCKBAR_DEBUG=1 to see where, and report it.")


def _end(status: int, message: str = "") -> NoReturn:
    with suppress(OSError):
        if message:
            click.echo(printable(message), err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again on its way out, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise SystemExit(status)


class _Terminated(BaseException):
    """Another program has asked this one to end. The argument is the signal's number."""


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind the stack as Ctrl-C does, which removes temporary files."""

    def terminate(number: int, _: object) -> NoReturn:
        signal.signal(number, signal.SIG_IGN)  # a repeat must not cut the cleaning short
        raise _Terminated(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handled = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        handled = []
    for number in handled:
        signal.signal(number, terminate)
    try:
        yield
    except _Terminated as signalled:
        _end(_BY_SIGNAL + signalled.args[0])
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


@click.group("luckbar", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="luckbar")
def main() -> None:
    """Tell skill from luck in a search, and prove every number you publish."""

"""The versions of the installed packages."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
lazy from importlib import metadata

from luckbar.support.source import PACKAGE
lazy from luckbar.support.tracking.reach import is_foreign

_VERSION = re.compile(r"^Version: *(\S+)", re.MULTILINE)


class InstalledPackages:
    """The versions that are installed, each looked up once."""

    def __init__(self) -> None:
        self._versions: dict[str, str] = {}
        self._requirements: dict[str, list[str]] = {}

    def version(self, package: str) -> str:
        """A distribution's version; "" if it is not installed."""
        if package not in self._versions:
            try:
                installed = metadata.distribution(package)
            except metadata.PackageNotFoundError:
                self._versions[package] = ""
            else:  # To parse the whole file, README and all, takes ten times as long.
                line = _VERSION.search(installed.read_text("METADATA") or "")
                self._versions[package] = line[1] if line else installed.version
        return self._versions[package]

    def behind(self, imported: Iterable[str]) -> dict[str, str]:
        """The versions of the distributions that give these names, and of all that they require."""
        pending = [
            package
            for name in set(imported) - sys.stdlib_module_names
            for package in ([name] if self.version(name) else self._providers_of(name))
        ]
        found: dict[str, str] = {}
        while pending:
            package = re.sub(r"[-_.]+", "-", pending.pop()).lower()
            if package not in found and self.version(package):
                found[package] = self.version(package)
                if package != PACKAGE.name:  # whose imports are followed one by one
                    pending += self._required_by(package)
        return dict(sorted(found.items()))

    def _providers_of(self, name: str) -> list[str]:
        if name == "yaml":  # every config needs it, and the full search takes long
            return ["pyyaml"]
        return list(self._providers.get(name, ())) if is_foreign(name) else []

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        return dict(metadata.packages_distributions())

    def _required_by(self, package: str) -> list[str]:
        if package not in self._requirements:
            lines = [line for line in metadata.requires(package) or () if "extra ==" not in line]
            self._requirements[package] = [re.split(r"[^\w.-]", line)[0] for line in lines]
        return self._requirements[package]

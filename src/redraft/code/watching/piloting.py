"""What the two runs of a project's tests share: one records their calls, and one tallies their results."""

from __future__ import annotations

import importlib
import os
from time import monotonic
from typing import Any

from .guard import captured

_OPTIONS = "--capture=no --tb=no -qq -p no:faulthandler -p no:cacheprovider --continue-on-collection-errors"


class Pilot:
    """A pytest plugin."""

    def run(self, ini: str, files: list[str], seconds: float, *options: str) -> None:
        """No more of the files are loaded after `seconds` by the clock."""
        import pytest

        self._late, self._loaded = monotonic() + seconds, False
        for name in ("pytest_runtestloop", "pytest_generate_tests", "pytest_make_collect_report"):
            pytest.hookimpl(tryfirst=True)(getattr(type(self), name))
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        ini, files = os.path.abspath(ini), [os.path.abspath(file) for file in files]
        places = ["-c", ini, "--rootdir", os.path.dirname(ini), "--confcutdir", os.getcwd()]
        os.chdir(os.path.dirname(ini))
        with captured():
            pytest.main([*_OPTIONS.split(), *options, *places, *files], [self])

    def most_cases(self, test: Any) -> int:
        raise NotImplementedError

    def thinned(self, test: Any) -> None:
        """Is told of each test or file of which something is left out."""

    def pytest_addoption(self, pluginmanager: Any) -> None:
        for name, plugin in importlib.import_module(f"{__package__}.plugins").INSTALLED.items():
            if not pluginmanager.is_registered(plugin) and not pluginmanager.has_plugin(name):
                pluginmanager.register(plugin, name)

    def pytest_make_collect_report(self, collector: Any) -> Any:
        import pytest

        if type(collector) is not pytest.Module:
            return None
        if self._loaded and monotonic() > self._late:
            self.thinned(collector)
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        self._loaded = True
        return None

    def pytest_generate_tests(self, metafunc: Any) -> None:
        """Merely collecting a table of thousands takes seconds, so an even sample of it is taken."""
        whole, room = metafunc.parametrize, [self.most_cases(metafunc.definition)]

        def parametrize(argnames: Any, argvalues: Any, *more: Any, **named: Any) -> None:
            rows = list(argvalues)
            step = max(-(-len(rows) // max(room[0], 4)), 1) if not more else 1
            if step > 1:
                self.thinned(metafunc.definition)
                if isinstance(named.get("ids"), (list, tuple)):
                    named["ids"] = named["ids"][::step]
            room[0] //= len(rows[::step]) or 1
            whole(argnames, rows[::step], *more, **named)

        metafunc.parametrize = parametrize

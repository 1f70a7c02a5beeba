"""Gives a model's probe the imports that it left out, so that it runs, and so that its test can be pasted."""

import re
from collections.abc import Mapping

from redraft.core.probes import Probe
from redraft.text.python.mentions import mentions
from redraft.text.python.outline import outline


def with_imports(probe: Probe, modules: Mapping[str, str]) -> Probe:
    """Returns the probe with an import for each name of the drafts' that it uses.

    `modules` holds the source of each draft by the name that it is imported by, the main one first.
    """
    source = probe.source
    if len(modules) == 1:
        (module,) = modules
        # The model may never have been told the module's name.
        guesses = "|".join({"solution", re.escape(module.rpartition(".")[2])})
        source = re.sub(rf"(?m)^from (?:{guesses}) import ", f"from {module} import ", source)
    free, lines = set(mentions(source).free), []
    for module, code in modules.items():
        if names := sorted(free & outline(code).bound):
            lines.append(f"from {module} import {', '.join(names)}")
            free -= set(names)
    return probe._with(source="\n".join([*lines, source]))

"""Runs probes on one version, to see what it really does."""

from collections.abc import Sequence

from redraft.code.examine.lab import ChangeIntent, Clock, Lab
from redraft.code.examine.probes import outputs
from redraft.code.examine.probes.placement import PlacedProbe, is_in_the_code
from redraft.code.examine.probes.runner import ProbeRun, ProbeRunner, ProbeSetting
from redraft.core.probes import Probe, Sighting
from redraft.files.trees.tree import Tree


async def sight(tree: Tree, probes: Sequence[Probe], intent: ChangeIntent, lab: Lab) -> list[Sighting]:
    assert intent.drafts
    code = tuple(path for path in intent.paths if path.endswith(".py"))
    setting = ProbeSetting(tree.project_of(intent.drafts.main), code, intent.drafts.roots)
    runner = ProbeRunner(probes, tree, setting, intent, lab, Clock(intent.seconds))
    ran = await runner.run(tree)
    return [_sighting(placed, runner, ran) for placed in runner.placed]


def _sighting(placed: PlacedProbe, runner: ProbeRunner, ran: ProbeRun) -> Sighting:
    results = [result for key, result in ran.results.items() if runner.owner(key) is placed]
    faults = [result.fault for result in results if result.fault]
    is_fair = all(is_in_the_code(fault) and not (fault.forbidden or fault.missing) for fault in faults)
    return Sighting(
        output="\n".join(map(outputs.shown, results)) or placed.flaw, ran=bool(results) and is_fair
    )

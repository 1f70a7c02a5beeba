"""Runs probes on one version, to see what it really does."""

from collections.abc import Sequence

from redraft.code.examine.lab import Clock, Intent, Lab
from redraft.code.examine.probes import outputs
from redraft.code.examine.probes.laying import Laid, is_in_the_code
from redraft.code.examine.probes.running import Bench, Ran, Setting
from redraft.core.probes import Probe, Sighting
from redraft.files.trees.tree import Tree


async def sight(tree: Tree, probes: Sequence[Probe], intent: Intent, lab: Lab) -> list[Sighting]:
    assert intent.drafts
    code = tuple(path for path in intent.paths if path.endswith(".py"))
    setting = Setting(tree.project_of(intent.drafts.main), code, intent.drafts.roots)
    bench = Bench(probes, tree, setting, intent, lab, Clock(intent.seconds))
    ran = await bench.run(tree)
    return [_sighting(laid, bench, ran) for laid in bench.laid]


def _sighting(laid: Laid, bench: Bench, ran: Ran) -> Sighting:
    results = [result for key, result in ran.results.items() if bench.owner(key) is laid]
    faults = [result.fault for result in results if result.fault]
    is_fair = all(is_in_the_code(fault) and not (fault.forbidden or fault.missing) for fault in faults)
    return Sighting(output="\n".join(map(outputs.shown, results)) or laid.flaw, ran=bool(results) and is_fair)

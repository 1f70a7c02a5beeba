"""What comes next once every version has its verdict. One file a strategy."""

from redraft.core.record import Run
from redraft.loop.strategies.base import Strategy
from redraft.loop.strategies.best_of import BestOf
from redraft.loop.strategies.classic import Classic
from redraft.loop.strategies.gated import Gated
from redraft.loop.strategies.gated_small import GatedSmall, GatedSmallEditor
from redraft.loop.strategies.single import Single

# From the plainest to the most elaborate, which is the order of an evaluation's arms.
STRATEGIES: dict[str, Strategy] = {
    "single": Single(),
    "classic": Classic(),
    "best-of": BestOf(),
    "gated": Gated(GatedSmall(), GatedSmallEditor()),
}


def of(run: Run) -> Strategy:
    return STRATEGIES[run.settings.strategy].suited_to(run)

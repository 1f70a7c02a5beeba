"""What comes next once every version has its verdict. One file a strategy."""

from redraft.core.record import Run
from redraft.strategies.base import Strategy
from redraft.strategies.best_of import BestOf
from redraft.strategies.classic import Classic
from redraft.strategies.gated import Gated
from redraft.strategies.gated_small import GatedSmall, GatedSmallEditor
from redraft.strategies.single import Single

# From the plainest to the most elaborate, which is the order of an evaluation's arms.
STRATEGIES: dict[str, Strategy] = {
    "single": Single(),
    "classic": Classic(),
    "best-of": BestOf(),
    "gated": Gated(GatedSmall(), GatedSmallEditor()),
}


def of(run: Run) -> Strategy:
    return STRATEGIES[run.settings.strategy].suited_to(run)

"""Decides what comes next once every version has its verdict. Each strategy has a file of its own."""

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
    """Returns the run's strategy, in the variant that suits its model."""
    return STRATEGIES[run.settings.strategy].suited_to(run)

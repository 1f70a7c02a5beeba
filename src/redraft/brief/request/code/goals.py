"""What the request wants of the code, beyond its signatures and examples."""

import re

_GROWTH = {
    "constant": r"\bO\(1\) time|constant.time",
    "logarithmic": r"\bO\(log ?\(?n\)?\)|logarithmic.time",
    "linear": r"\bO\(n\)|linear.time",
    "n log n": r"\bO\(n ?\*? ?log ?\(?n\)?\)",
}
_NOT_OF_MEMORY = r"(?! (?:\w+ )?(?:space|mem))"
SPEED = (
    r"\b(?:(?:fast|quick|slow)(?:er|est|ly|ness|s|down)?\b|speed|optimi[sz]|performan|efficien|inefficien"
    r"|vectori[sz]|memoi[sz]|accelerat|sluggish|bottleneck|latency|throughput|tim(?:es|ing) out"
    r"|tak\w+ (?:\w+ )?(?:too long|so long|forever|ages|minutes|hours)|less (?:time|cpu)|time complexity"
    r"|(?:run|running|execution|cpu) ?time\b(?! ?(?:error|exception))"
    r"|(?:n['’]t|not|it|this) scale\b|scales? (?:better|badly|poorly))"
)


class Goals:
    def __init__(self, request: str) -> None:
        def says(pattern: str) -> bool:
            return bool(re.search(pattern, request, re.IGNORECASE))

        self.speed = says(SPEED)
        self.memory = says(r"\b(?:memory|space|allocat)")
        self.growth = next(
            (name for name, form in _GROWTH.items() if says(f"(?:{form}){_NOT_OF_MEMORY}")), None
        )
        """The most that running time may grow, such as "linear"."""
        self.cost = bool(self.speed or self.memory or self.growth)
        """It is about time or memory."""
        self.errors = says(r"\b(?:raise|reject|throw|validat|invalid)")
        self.concurrency = says(r"sync|await|coroutine|concurren")
        self.rounding = says(r"\bround|decimal|precision")
        self.any_order = says(r"any order|order (?:does not|doesn't) matter")
        self.in_place = says(r"in.?place")
        self.prints = says(r"\bprints\b")
        # These two also hold for "do not mutate it" and "drop the print", so they never demand the effect.
        self.mentions_mutation = self.in_place or says(r"mutat|modif")
        self.mentions_printing = says(r"\bprints?\b(?!\()")

"""What the request wants of the code, beyond its signatures and examples."""

from redraft.brief.request.matching import says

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
    """Each attribute says whether a request for code speaks of that goal, such as speed or memory."""

    def __init__(self, request: str) -> None:
        self.speed = says(SPEED, request)
        self.memory = says(r"\b(?:memory|space|allocat)", request)
        self.growth = next(
            (name for name, form in _GROWTH.items() if says(f"(?:{form}){_NOT_OF_MEMORY}", request)), None
        )
        """This is the most that running time may grow, such as "linear"."""
        self.cost = bool(self.speed or self.memory or self.growth)
        """It is about time or memory."""
        self.errors = says(r"\b(?:raise|reject|throw|validat|invalid)", request)
        self.concurrency = says(r"sync|await|coroutine|concurren", request)
        self.rounding = says(r"\bround|decimal|precision", request)
        self.any_order = says(r"any order|order (?:does not|doesn't) matter", request)
        self.in_place = says(r"in.?place", request)
        self.prints = says(r"\bprints\b", request)
        # These two also hold for "do not mutate it" and "drop the print", so they never demand the effect.
        self.mentions_mutation = self.in_place or says(r"mutat|modif", request)
        self.mentions_printing = says(r"\bprints?\b(?!\()", request)

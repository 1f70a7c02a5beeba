"""Records to look at."""

from typing import Any

from redraft.core import gate
from redraft.core.calls import Call, Usage
from redraft.core.effects import Edit, Effect
from redraft.core.evidence import Claim, Contrast, Critique, Decision, Finding, Problem, Score, Vote
from redraft.core.record import CheckResult, Comparison, Progress, Run
from redraft.core.task import ROLES, Brief, Recipe, Settings, Task
from redraft.core.versions import Version

HOSTILE = (
    "</style></title></pre></details>\"'><script>window.hacked = 1</script>"
    '<img src="pixel.png" onerror="window.hacked = 1"> [click](javascript:window.hacked=1) '
    "![pixel](pixel.png) <iframe src=frame.html></iframe> {{ 7 * 7 }} | ``` "
    "rows[i] list[int] [/notes/a] ok\x1b[2J\x1b]0;renamed\x07 done\x9b2J &#x202e; :smile:"
)
SLOW = (
    'def fib(n):\n    """The nth Fibonacci number."""\n    if n < 2:\n        return n\n'
    "    return fib(n - 1) + fib(n - 2)\n"
)
FAST = (
    'def fib(n):\n    """The nth Fibonacci number."""\n    a, b = 0, 1\n    for _ in range(n):\n'
    "        a, b = b, a + b\n    return a\n"
)
DRAFT = (
    "The town council voted on Tuesday to rebuild the Mill Street footbridge, which has been closed "
    "since the spring floods. The work will cost $4.2 million and is, in the view of very many people, "
    "long overdue.\n\n"
    "Shop owners on the east bank say that trade has fallen by a third. Building starts in May."
)
REVISED = (
    "The town council voted on Tuesday to rebuild the Mill Street footbridge, closed since the "
    "spring floods. The work will cost $2.4 million.\n\n"
    "Shop owners on the east bank say that trade has fallen by a third. Building starts in May."
)


def finding(check: str, status: str = "pass", detail: str = "", **more: Any) -> Finding:
    kind = {"speed": "time", "memory": "memory", "words": "words", "recursion": "recursion"}.get(check)
    return Finding(check=check, status=status, detail=detail, **{"kind": kind, **more})


def version(text: str, *findings: Finding, **more: Any) -> Version:
    return Version(
        **{"text": text, "words": len(text.split()), "checked": True, "findings": findings, **more}
    )


def revision(text: str, *findings: Finding, **more: Any) -> Version:
    return version(text, *findings, **{"origin": "revision", "round": 1, "parent": 0, "rival": 0, **more})


def critique(*issues: str, **more: Any) -> Critique:
    problems = tuple(Problem(severity="major", issue=issue) for issue in issues)
    return Critique(summary="It needs work.", problems=problems, **more)


def run_of(*versions: Version, language: str | None = None, request: str = "Write it.", **more: Any) -> Run:
    usage = Usage(input_tokens=410, output_tokens=160, reasoning_tokens=32, cached_tokens=128, cost=0.0004)
    steps = (("draft", "writer"), ("critique", "critic"), ("revise", "reviser"))
    recipe = Recipe(name="code" if language else "summary", kind="code" if language else "prose", prompts={})
    kept = [i for i, v in enumerate(versions) if not i or (v.decision and v.decision.kept)]
    fields = {
        "id": "7f3a9c21",
        "created": "2026-03-02T09:30:00+00:00",
        "task": Task(request=request, recipe=recipe, language=language),
        "settings": Settings(models=dict.fromkeys(ROLES, "openai:small")),
        "brief": Brief(),
        "versions": versions,
        "calls": [
            Call(step=s, role=r, model="openai:small", status="ok", usage=usage, seconds=3) for s, r in steps
        ],
        "best": max(kept, default=None),
        "stop_reason": "no_gain",
        "seconds": 12.4,
        "progress": Progress(),
    }
    return Run(**fields | more)


def code_run() -> Run:
    slow_curve = tuple((n, 1e-7 * 1.618**n) for n in (2, 4, 8, 12, 16, 20, 24, 28))
    fast_curve = tuple((2**k, 2e-7 + 4e-8 * 2**k) for k in range(1, 13))
    timed = {"tier": "measured", "noise": 1e-6, "unit": "s"}
    slow = finding("speed", detail="exponential: 71 ms at n=28", value=0.071, curve=slow_curve, **timed)
    fast = finding("speed", detail="linear: 1.3 µs at n=28", value=1.3e-6, curve=fast_curve, **timed)
    tests = [finding(f"test_value[{n}]") for n in range(200)]
    example = finding("fib(10)", detail="returns 55", origin="fib(10) == 55")
    advice = Critique(
        summary="Correct for small n, but it recomputes the same values over and over.",
        problems=(
            Problem(
                severity="major", issue="The recursion takes exponential time.", suggestion="Use a loop."
            ),
            Problem(severity="minor", issue="There are no type hints.", suggestion="Annotate n as int."),
        ),
        has_errors=False,
        is_efficient=False,
    )
    later = critique("There are no type hints.", earlier=("resolved", "open"))
    return run_of(
        version(
            SLOW,
            example,
            *tests,
            slow,
            critique=advice,
            scores=(Score(criterion="efficiency", score=2, justification="It repeats work."),),
        ),
        revision(
            FAST,
            example,
            *tests,
            fast,
            advice=advice,
            critique=later,
            explanation="Replaced the recursion with a loop.",
            contrast=Contrast(before=(slow,), after=(fast,), agreed=24),
            decision=Decision(
                verdict="better", tier="measured", reason="Time grows linearly, not exponentially.", kept=True
            ),
            scores=(Score(criterion="efficiency", score=9, justification="One pass."),),
        ),
        revision(
            FAST.replace('(n):\n    "', '(n: int) -> int:\n    "').replace("return a", "return b"),
            finding("fib(10)", "fail", "returns 89; expected 55", origin="fib(10) == 55"),
            *tests,
            round=2,
            parent=1,
            rival=1,
            advice=later,
            decision=Decision(
                verdict="worse", tier="required", reason="It breaks the example fib(10) == 55."
            ),
        ),
        language="python",
        request="Write a Python function that returns the nth Fibonacci number. fib(10) == 55",
    )


def prose_run() -> Run:
    origin = {"origin": "in at most 45 words"}
    fits = finding("words", detail="41 words; the limit is 45", **origin)
    claim = Claim(claim="trade has fallen by a third")
    advice = critique(
        "The draft is over the word limit.", "It takes a side.", "No resident is quoted.", checklist=(False,)
    )
    return run_of(
        version(
            DRAFT,
            finding("words", "fail", "55 words; the limit is 45", shortfall=0.2, **origin),
            finding(
                "grounding",
                "fail",
                "$4.2 million is not in the source",
                tier="measured",
                quotes=("$4.2 million",),
            ),
            critique=advice,
        ),
        revision(
            REVISED,
            fits,
            finding("grounding", detail="every figure is in the source", tier="measured"),
            advice=advice,
            critique=critique(earlier=("open", "resolved", "open"), claims=(claim,)),
            decision=Decision(verdict="better", tier="required", reason="It now passes words.", kept=True),
        ),
        version(
            "A new footbridge is coming to Mill Street.",
            fits,
            round=2,
            rival=1,
            votes=(
                Vote(first="incumbent", prefers="incumbent", reason="It gives the cost."),
                Vote(first="candidate", prefers="incumbent"),
            ),
            decision=Decision(
                verdict="worse", tier="opinion", reason="The judge preferred the other in both orders."
            ),
        ),
        request="Summarise the council's minutes in at most 45 words.",
        brief=Brief(
            checklist=("Is the tone neutral?",), remarks=("Only names and figures were held to the source.",)
        ),
    )


def gated(before: Version, after: Version, *effects: Effect, code: bool = False) -> Version:
    """`after`, with the gate's own decision on these effects."""
    after = after._with(contrast=Contrast(effects=effects))
    return after._with(decision=gate.decide(before, after, gate.Terms(code=code, has_original=True)))


PROMISE = Effect(
    kind="sign",
    where="sentence 2",
    detail="the negation “cannot” is gone",
    before="We cannot promise a date.",
    after="We promise a date.",
    undo=(Edit(start=18, end=36, text="We cannot promise a date."),),
)
REWORDED = Effect(
    kind="reworded", detail="a sentence was reworded", before="It is very late.", after="It is late."
)


def mended_run() -> Run:
    draft = version(
        "The order is very late. We cannot promise a date.", finding("words", "fail"), origin="user"
    )
    harmed = revision("The order is late. We promise a date.", finding("words"))
    fixes = (f"put back sentence 2: {PROMISE.detail}",)
    mended = revision(
        "The order is late. We cannot promise a date.", finding("words"), origin="fix", parent=1, fixes=fixes
    )
    return run_of(draft, gated(draft, harmed, PROMISE, REWORDED), gated(draft, mended, REWORDED))


def hostile_run(language: str | None = None) -> Run:
    """Hostile text in every field that a user, a model or a service can fill."""
    bad = HOSTILE
    review = Critique(
        summary=bad,
        problems=(Problem(severity="major", issue=bad, suggestion=bad),),
        checklist=(False,),
        claims=(Claim(claim=bad, passage=bad),),
        omissions=(bad,),
    )
    failed = finding(bad, "fail", bad, origin=bad, quotes=(bad, "<script>"), unit=bad)
    told = dict.fromkeys(("where", "detail", "call_origin"), bad)
    told |= {"before": f"{bad} a", "after": f"{bad} b", "call": f"f({bad})"}
    effects = (Effect(kind="distorted", read="differs", **told), Effect(kind="lost", counts=False, **told))
    shared = {
        "explanation": bad,
        "remarks": (bad,),
        "critique": review,
        "scores": (Score(criterion=bad, score=3, justification=bad),),
    }
    return run_of(
        version(f"{bad}\n\n{'W' * 300}", failed, **shared),
        revision(
            f"# {bad}\n\n```{bad[:40]}\n{bad}\n```\n\n{bad} again",
            failed,
            advice=review,
            unusable=bad,
            contrast=Contrast(difference=bad, remarks=(bad,), effects=effects),
            votes=(Vote(first="candidate", prefers="neither", reason=bad),),
            decision=Decision(verdict="better", tier="opinion", reason=bad, kept=True),
            **shared,
        ),
        id=bad,
        created=bad,
        task=Task(request=bad, recipe=Recipe(name=bad, prompts={}), language=language),
        settings=Settings(models={"writer": bad}),
        brief=Brief(checklist=(bad,), remarks=(bad,), requirements=(bad,)),
        calls=[Call(step="draft", role="writer", model=bad, usage=Usage())],
        error=bad,
        warnings=(bad,),
    )


def every_kind_of_run() -> dict[str, Run]:
    return {
        "code": code_run(),
        "prose": prose_run(),
        "hostile prose": hostile_run(),
        "hostile code": hostile_run("python"),
        "mended": mended_run(),
        "unknown language": hostile_run(HOSTILE),
        "no versions": run_of(stop_reason="error", error="The key was refused.", calls=()),
        "unfinished": run_of(version("A draft."), revision("", checked=False, rival=None), stop_reason=None),
        "unchecked": run_of(version("", checked=False), language="python", stop_reason="interrupted"),
    }


def check_of(run: Run) -> CheckResult:
    first = run.versions[0]
    return CheckResult(
        passed=bool(first.passed),
        findings=first.findings,
        words=first.words,
        critique=first.critique,
        usage=Usage(calls=0),
    )


def comparison_of(run: Run) -> Comparison:
    before, after = run.versions[:2]
    return Comparison(
        **after.decision.model_dump(include={"verdict", "cause", "tier", "reason"}),
        before=before,
        after=after,
        usage=Usage(calls=0),
    )

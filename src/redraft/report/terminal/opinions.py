"""Draws in a terminal what models said: opinions, scores, and the points put to a reviser."""

from rich.text import Text

from redraft.report.blocks import FeedbackPoint, FeedbackPoints, Opinion, Scores
from redraft.report.formatting import SIGN
from redraft.report.safe import one_line
from redraft.report.terminal.canvas import COLOUR, OPINION, Hang, Parts, heading, say


def opinion(block: Opinion) -> Parts:
    for line in block.lines:
        yield Text.assemble(say(f"{block.who} (opinion): ", "dim"), say(line, OPINION))
    for each in block.observations:
        if each.severity:
            advice = [say(f"Suggestion: {each.suggestion}", "dim")] if each.suggestion else []
            yield Hang("• ", say(f"[{each.severity}] {each.text}", OPINION), *advice)
        else:
            yield Hang(Text("+ " if each.is_favourable else "- ", "dim"), say(each.text, OPINION))


def scores(block: Scores, brief: bool) -> Parts:
    """Draws each criterion's scores with the last reason given, or with both unless the receipt is brief."""
    sides = f" · {' → '.join(block.sides).lower()}" if len(block.sides) > 1 else ""
    yield heading("Scores", f"opinion, out of 10{sides}")
    for criterion, given in block.rows:
        figures = " → ".join(f"{score.score if score else '·':>2}" for score in given)
        reasons = [score.justification for score in given if score and score.justification]
        if not brief and len(reasons) == 2:
            reasons = [f"{block.sides[0]}: {reasons[0]} {block.sides[1]}: {reasons[1]}"]
        why = say(f": {reasons[-1]}" if reasons else "", "dim italic", 120 if brief else None)
        yield Hang(Text(f"  {figures}  ", OPINION), Text.assemble(say(criterion), why))


def points(block: FeedbackPoints, brief: bool) -> Parts:
    return [_point(point, brief) for point in block.points]


def _point(point: FeedbackPoint, brief: bool) -> Hang:
    """Draws a point after its fate, and says how that fate is known."""
    colour, style = COLOUR[point.tone], "" if point.from_check else OPINION
    line = Text.assemble((f"{point.fate}: ", colour))
    if point.from_check:
        line.append_text(say(f"{point.label}: "))
    elif not brief:
        line.append_text(say(f"[{point.label}] "))
    line.append_text(say(point.now or point.text, style, 110) if brief else say(point.text, style))
    if point.basis:
        line.append(f" ({one_line(point.basis)})", "cyan" if point.measured else "dim italic")
    asides = {} if brief else {"Now": point.now, "Suggestion": point.suggestion}
    below = [say(f"{label}: {words}", "dim") for label, words in asides.items() if words]
    return Hang(Text(f"{SIGN[point.tone] if point.basis else '·'} ", colour), line, *below)

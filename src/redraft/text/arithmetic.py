"""Works out a model's arithmetic exactly. Only the four operations are known, and nothing is executed."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

LONGEST, MOST_DIGITS = 400, 18
_MOST_FIGURES, _MOST_STEPS, _LONGEST_CHAIN = 100, 50, 4
_OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-"} | dict.fromkeys("$£€¥₹|"))
_WORD_FOR_A_UNIT = r"(?<=\d) [^\W\d]{2,}\b"
# These turn a share into a percentage, or one unit of time or size into another.
_FACTORS = frozenset((7, 12, 24, 52, 60, 100, 365, 1000))


class Calculation(NamedTuple):
    value: Fraction
    figures: tuple[Fraction, ...]
    """These are the numbers that it needs from the text, which are all but the constants of a formula."""
    only_adds: bool
    """It neither multiplies nor divides, so its figures have the unit of its result."""


class _NotArithmetic(Exception):
    pass


def ways_to_work_out(written: str) -> Iterator[Calculation]:
    """Yields what the last of some steps comes to, with a decimal point and with a decimal comma.

    Semicolons part the steps. A figure may be the result of another step, and then stands for its figures.
    """
    for text in dict.fromkeys((written, with_decimal_points(written))):
        *others, last = map(worked_out, text.strip("; ").split(";")[-_MOST_STEPS:])
        if last is None:
            continue
        yield last
        steps = [step for step in others if step and len(step.figures) > 1]
        for _ in range(_LONGEST_CHAIN if steps else 0):
            figures = [each for figure in last.figures for each in _origins(figure, steps)]
            last = last._replace(figures=tuple(figures[:_MOST_FIGURES]))
            if len(figures) > _MOST_FIGURES:
                break
            yield last


def with_decimal_points(text: str) -> str:
    """Returns the text with each figure that may be written as "1.234,5" turned into "1,234.5"."""
    figure = r"(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)"
    return re.sub(figure, lambda found: found[0].translate(str.maketrans(".,", ",.")), text)


def _origins(figure: Fraction, steps: list[Calculation]) -> tuple[Fraction, ...]:
    """Returns the figures of the step that gives this one, to two decimal places or exactly."""
    giving = (step for step in steps if figure in (abs(step.value), round(abs(step.value), 2)))
    return next((step.figures for step in giving if figure not in step.figures), (figure,))


def worked_out(written: str) -> Calculation | None:
    """Evaluates a short expression of numbers, brackets and the four operations, or returns None for any
    other.
    """
    if len(written) > LONGEST:
        return None
    # What stands on the other side of an equals sign is only the model's own result.
    sides = sides_of(_as_python(re.sub(_WORD_FOR_A_UNIT, "", written)))
    expression = max(sides, key=lambda side: len(re.findall(r"[\d.]+", side)))
    if not re.fullmatch(r"[\d\s.()+*/-]+", expression, re.ASCII):
        return None
    try:
        tree = ast.parse(" ".join(expression.split()), mode="eval").body
        multiplies = any(isinstance(node, ast.Mult | ast.Div) for node in ast.walk(tree))
        return Calculation(_value(tree), tuple(_figures(tree)), not multiplies)
    except (_NotArithmetic, SyntaxError, ZeroDivisionError, RecursionError, MemoryError):
        return None


def sides_of(equation: str) -> list[str]:
    """Splits an equation at each "=" or "≈"."""
    return equation.replace("≈", "=").split("=")


def is_a_percentage_of(written: str, text: str) -> bool:
    """Tells whether a percentage is one figure of the text as a share of another, or their change."""
    found = re.fullmatch(r"\d{1,4}(?:\.(\d{1,4}))?", written.removesuffix("%").strip(), re.ASCII)
    if found is None or not written.endswith("%"):
        return False
    share, rounding = Fraction(found[0]) / 100, Fraction(1, 200 * 10 ** len(found[1] or ""))
    figures = {
        Fraction(figure)
        for figure in re.findall(r"[0-9]{1,15}(?:\.[0-9]{1,9})?", _as_python(text))[:_MOST_FIGURES]
    }
    ratios = (part / whole for part, whole in permutations(figures, 2) if whole)
    return any(min(abs(ratio - share), abs(abs(ratio - 1) - share)) <= rounding for ratio in ratios)


def _as_python(written: str) -> str:
    """Rewrites arithmetic in Python's notation, without currencies, separators of thousands or "%"."""
    text = re.sub(r"(?<=\d)[, \xa0\u202f'’](?=\d{3}(?!\d))", "", written.translate(_SIGNS))
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", "*", text)
    return re.sub(r"(\d[\d.]*) ?%", r"(\1/100)", text)


def _value(node: ast.expr) -> Fraction:
    """Evaluates a syntax tree of numbers and the four operations. Raises _NotArithmetic for anything else."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        if abs(node.value) >= 10**MOST_DIGITS:
            raise _NotArithmetic
        return Fraction(str(node.value))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_value(node.operand)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        return _OPERATIONS[type(node.op)](_value(node.left), _value(node.right))
    raise _NotArithmetic


def _figures(node: ast.expr) -> list[Fraction]:
    """Returns the numbers in an expression that must come from the text, and so not its constants."""
    if isinstance(node, ast.UnaryOp):
        return _figures(node.operand)
    if not isinstance(node, ast.BinOp):
        return [_value(node)]
    if _is_a_constant(node.right, node, node.left):
        return _figures(node.left)
    if _is_a_constant(node.left, node, node.right):
        return _figures(node.right)
    return _figures(node.left) + _figures(node.right)


def _is_a_constant(node: ast.expr, operation: ast.BinOp, other: ast.expr) -> bool:
    """Tells whether an operand belongs to a formula: a factor, the count in a mean, or the 1
    beside a share.
    """
    if not isinstance(node, ast.Constant):
        return False
    value = _value(node)
    if isinstance(operation.op, ast.Add | ast.Sub):
        is_a_share = isinstance(other, ast.BinOp) and isinstance(other.op, ast.Div | ast.Mult)
        return is_a_share and value in (1, 100)
    if isinstance(operation.op, ast.Mult):
        return value in _FACTORS
    return node is operation.right and (value in _FACTORS or value == _terms_added(other) > 1)


def _terms_added(node: ast.expr) -> int:
    """Counts the terms of a sum. Any other expression is one term."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _terms_added(node.left) + _terms_added(node.right)
    return 1

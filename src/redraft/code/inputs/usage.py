"""Reads from the code how a value is used. That, and never its name, says what a parameter takes."""

import ast
from collections.abc import Iterable
from functools import cached_property

from redraft.code.inputs.mentions import (
    Mention,
    bound_to,
    divides,
    is_in_a_while_test,
    is_index,
    is_read_as_collection,
    is_used_as_number,
    items_of,
    literal_index,
    literals_beside,
    mentions_in,
)
from redraft.text.python.source import FunctionNode, dotted

_GROWS_WITH = ("range", "sqrt", "isqrt", "factorial", "log", "log2", "log10")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_WHOLE_NUMBER_OPERATORS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift, ast.FloorDiv)


class ValueUsage:
    """Holds every mention of one value, and says what they show of it."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.mentions = list(dict.fromkeys(mentions))

    @classmethod
    def of(cls, name: str, function: FunctionNode) -> "ValueUsage":
        """Gathers the mentions of a variable, or of an attribute such as `self.items`, in a function."""
        return cls(mentions_in(function).get(name, ()))

    @cached_property
    def functions(self) -> list[FunctionNode]:
        """Lists the functions that mention the value."""
        return list(dict.fromkeys(each.function for each in self.mentions))

    @cached_property
    def attributes(self) -> set[str]:
        """Names the attributes and methods that are read from the value."""
        return {each.parent.attr for each in self.mentions if isinstance(each.parent, ast.Attribute)}

    @cached_property
    def callees(self) -> set[str]:
        """Names the functions to which the value is passed by position."""
        return {each.callee for each in self.mentions} - {""}

    @property
    def first_argument_of(self) -> set[str]:
        """Names the functions to which the value is passed as the first argument."""
        calls = [(each.parent, each.node) for each in self.mentions if isinstance(each.parent, ast.Call)]
        return {dotted(call.func) for call, node in calls if call.args[:1] == [node]}

    @cached_property
    def is_collection(self) -> bool:
        """Says whether the value is looped over, indexed, measured or searched."""
        return any(map(is_read_as_collection, self.mentions))

    @cached_property
    def is_number(self) -> bool:
        """Says whether the value takes part in arithmetic that only numbers allow."""
        return any(map(is_used_as_number, self.mentions))

    @cached_property
    def literals(self) -> list[object]:
        """Lists the literals that the value is compared with, matched against, or joined to."""
        return [literal for each in self.mentions for literal in literals_beside(each)]

    @property
    def is_text(self) -> bool:
        """Says whether the value meets a string literal, or is passed to what takes only strings."""
        takes_text = any(name == "ord" or name.startswith("re.") for name in self.callees)
        return takes_text or any(isinstance(literal, str) for literal in self.literals)

    @property
    def arity(self) -> int | None:
        """Says with how many arguments the value is called, 3 standing for any, or None if it is not."""
        for each in self.mentions:
            match each.parent:
                case ast.Call(function, arguments) if function is each.node:
                    return 3 if any(isinstance(one, ast.Starred) for one in arguments) else len(arguments)
                case ast.keyword("key"):
                    return 1
                case ast.Call(ast.Name("map" | "filter"), [first, *rest]) if first is each.node:
                    return len(rest)
        return None

    @cached_property
    def items(self) -> "ValueUsage":
        """Returns the usage of the value's items, whether a loop or an index takes them out."""
        return ValueUsage(item for each in self.mentions for item in items_of(each))

    @cached_property
    def fields(self) -> list["ValueUsage"]:
        """Returns the usage of each part into which the value is unpacked, as by `start, end = span`."""
        for each in self.mentions:
            unpacked = each.parent.targets[0] if isinstance(each.parent, ast.Assign) else each.node
            if isinstance(unpacked, ast.Tuple) and isinstance(unpacked.ctx, ast.Store):
                return [ValueUsage(bound_to(target, each.function)) for target in unpacked.elts]
        return []

    @cached_property
    def keys(self) -> dict[str, "ValueUsage"]:
        """Returns the usage of what is looked up in the value by each literal key."""
        found: dict[str, list[Mention]] = {}
        for each in self.mentions:
            match each.parent, each.outward().parent:
                case ast.Subscript(holder, ast.Constant(str(key))), _ if holder is each.node:
                    found.setdefault(key, []).append(each.outward())
                case ast.Attribute(_, "get"), ast.Call(_, [ast.Constant(str(key)), *_]) as call:
                    found.setdefault(key, []).append(Mention(call, each.function))
        return {key: ValueUsage(mentions) for key, mentions in found.items()}

    def attribute(self, name: str) -> "ValueUsage":
        """Returns the usage of one of the value's attributes."""
        return ValueUsage(
            each.outward() for each in self.mentions if getattr(each.parent, "attr", "") == name
        )

    @cached_property
    def tested_types(self) -> list[ast.expr]:
        """Lists the types that the value is tested for, with `isinstance` or `is None`."""
        found: list[ast.expr] = []
        for each in self.mentions:
            match each.parent:
                case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None) as none]):
                    found.append(none)
                case ast.Call(ast.Name("isinstance"), [tested, types]) if tested is each.node:
                    found += types.elts if isinstance(types, ast.Tuple) else [types]
        return found

    @cached_property
    def bounds_a_loop(self) -> bool:
        """Says whether work grows with the value: it bounds a range, or is in the test of a `while`."""
        return self.bounds_a_range or any(is_in_a_while_test(each) for each in self.mentions)

    @cached_property
    def bounds_a_range(self) -> bool:
        """Says whether the value, or a sum with it, is passed to `range`, a root or a logarithm."""
        return any(each.whole_sum().callee.rpartition(".")[2] in _GROWS_WITH for each in self.mentions)

    @cached_property
    def is_position(self) -> bool:
        """Says whether the value, or a sum with it, is an index into a sequence or the end of a slice."""
        return any(is_index(each.whole_sum()) for each in self.mentions)

    @property
    def is_a_length(self) -> bool:
        """Says whether the value gives how many items a slice takes, as in `[:n]` and `[i : i + n]`."""
        for each in self.mentions:
            bound = each.whole_sum()
            match bound.parent:
                case ast.Slice(lower, upper) if upper is bound.node and (lower is None or bound != each):
                    return True
        return False

    @property
    def is_offset(self) -> bool:
        """Says whether the value is added to or taken from another variable or a length, as in `i + k`."""
        sums = [each.parent for each in self.mentions if isinstance(each.parent, ast.BinOp)]
        return any(
            isinstance(each.op, ast.Add | ast.Sub)
            and not isinstance(each.left, ast.Constant)
            and not isinstance(each.right, ast.Constant)
            for each in sums
        )

    @property
    def is_whole_number(self) -> bool:
        """Says whether the value is used in a way that a fraction would not allow."""
        operators = (getattr(each.parent, "op", None) for each in self.mentions)
        is_shifted = any(isinstance(operator, _WHOLE_NUMBER_OPERATORS) for operator in operators)
        return (
            is_shifted or self.is_position or "range" in {each.whole_sum().callee for each in self.mentions}
        )

    @property
    def is_counted_down(self) -> bool:
        """Says whether the value is lessened by a constant, as in `n - 1` and `n //= 2`."""
        for each in self.mentions:
            match each.parent:
                case ast.BinOp(_, ast.Sub() | ast.FloorDiv() | ast.RShift(), ast.Constant()):
                    return True
                case ast.AugAssign(_, ast.Sub() | ast.FloorDiv() | ast.RShift(), ast.Constant()):
                    return True
        return False

    @property
    def is_only_a_divisor(self) -> bool:
        """Says whether the value divides others and is never assigned to, as a base or a modulus is."""
        is_assigned = any(isinstance(getattr(each.node, "ctx", None), ast.Store) for each in self.mentions)
        return not is_assigned and any(map(divides, self.mentions))

    @property
    def is_tested_for_sign(self) -> bool:
        """Says whether the code provides for a negative value, as by `abs(n)`, `-n` or `n < 0`."""
        for each in self.mentions:
            match each.parent:
                case ast.Call(ast.Name("abs")) | ast.UnaryOp(ast.USub()):
                    return True
                case ast.Compare(_, [ast.Lt() | ast.GtE()], [ast.Constant(0)]):
                    return True
        return False

    @property
    def is_sought(self) -> bool:
        """Says whether the value is looked for, or compared with what is neither a literal nor a length."""
        if any(name.endswith((".index", ".count", ".find")) for name in self.callees):
            return True
        for comparison in (each.whole_sum().parent for each in self.mentions):
            if isinstance(comparison, ast.Compare):
                operands = [comparison.left, *comparison.comparators]
                if not any(
                    isinstance(each, ast.Constant) or "len(" in ast.unparse(each) for each in operands
                ):
                    return True
        return False

    def is_ordered_against(self, other: "ValueUsage") -> bool:
        """Says whether the value is compared by size with the other one, or with a second or last item."""
        others = {each.node for each in other.mentions}
        for each in self.mentions:
            comparison = each.parent
            if isinstance(comparison, ast.Compare) and isinstance(comparison.ops[0], _ORDERINGS):
                operands = {comparison.left, *comparison.comparators} - {each.node}
                if any(one in others or ast.unparse(one).endswith(("[1]", "[-1]")) for one in operands):
                    return True
        return False

    def at(self, index: int) -> "ValueUsage":
        """Returns the usage of the item with that index, whether it is unpacked or indexed by a literal."""
        indexed = [each.outward() for each in self.mentions if literal_index(each) == index]
        unpacked = self.fields[index].mentions if index < len(self.fields) else []
        return ValueUsage([*indexed, *unpacked])

"""A role's prompt is a Jinja template, sandboxed and strict."""

from functools import lru_cache
from typing import TYPE_CHECKING

from redraft.core.errors import UsageError

if TYPE_CHECKING:
    from jinja2 import Template

VARIABLES = ("request", "language", "draft", "critique")
LONGEST = 20_000


def render(template: str, **values: str) -> str:
    """Fills in a role's prompt. A variable that is not given is empty."""
    if not _has_tags(template):
        return template.strip()
    return _compiled(template).render({**dict.fromkeys(VARIABLES, ""), **values}).strip()


def validate(template: object, key: str) -> None:
    """Raise UsageError, naming `key`, unless the template can be rendered."""
    if not isinstance(template, str) or not template.strip():
        raise UsageError(f"{key} must be text that tells the role what to do.")
    if len(template) > LONGEST:
        raise UsageError(f"{key} is over {LONGEST:,} characters. Pass long instructions with --guide.")
    try:
        render(template, **dict.fromkeys(VARIABLES, "x"))
    except Exception as error:
        raise UsageError(
            f"{key} is not a valid template: {error}. Its variables are {', '.join(VARIABLES)}; "
            "put literal braces between {% raw %} and {% endraw %}."
        ) from None


def _has_tags(template: str) -> bool:
    return "{{" in template or "{%" in template


@lru_cache(maxsize=64)
def _compiled(template: str) -> "Template":
    """Compiles a prompt's template. Raises TemplateError if it has more than known variables and ifs."""
    from jinja2 import StrictUndefined, TemplateError, meta, nodes
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    tree = environment.parse(template)
    # A prompt may come from a server's client. With only these, it cannot loop or compute.
    allowed = (nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.If, nodes.CondExpr)
    conditions = (nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not)
    if any(not isinstance(node, allowed + conditions) for node in tree.find_all(nodes.Node)):
        raise TemplateError("only variables and {% if %} are allowed")
    if unknown := meta.find_undeclared_variables(tree) - set(VARIABLES):
        raise TemplateError(f"'{min(unknown)}' is undefined")
    return environment.from_string(template)

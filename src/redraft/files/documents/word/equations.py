"""An equation on one line, with the brackets that its layout stood for."""

import re

from redraft.files.documents.superscripts import raised
from redraft.files.documents.word.markup import Element, M, W, is_on


def on_one_line(node: Element) -> str:
    """Writes an element of a Word equation as one line of plain text, such as (a+b)/2."""
    if node is None or node.tag == f"{W}del":
        return ""
    kind = node.tag.removeprefix(M)

    def part(name: str) -> str:
        return on_one_line(node.find(M + name))

    def parts(name: str, between: str) -> str:
        return between.join(map(on_one_line, node.findall(M + name)))

    def setting(name: str, default: str) -> str:
        found = node.find(f"{M}{kind}Pr/{M}{name}")
        return default if found is None else str(found.get(f"{M}val", ""))

    match kind:
        case "t":
            return node.text or ""
        case "f":
            between = " choose " if setting("type", "bar") == "noBar" else "/"
            fraction = _grouped(part("num")) + between + _grouped(part("den"))
            alone = len(node.getparent().findall(f"{M}*")) == 1
            return fraction if alone else f"({fraction})"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + _scripts(part("sub"), part("sup"))
        case "sPre":
            return _scripts(part("sub"), part("sup")) + part("e")
        case "rad":
            degree = "" if is_on(setting("degHide", "0")) else part("deg")
            return f"{_scripts('', degree)}√({part('e')})"
        case "d":
            return setting("begChr", "(") + parts("e", setting("sepChr", "|")) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{_scripts(part('sub'), part('sup'))} {part('e')}"
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow":
            return part("e") + _scripts(part("lim"), "")
        case "limUpp":
            return part("e") + _scripts("", part("lim"))
        case "acc" | "bar":
            return _grouped(part("e")) + setting("chr", "\u0302" if kind == "acc" else "\u0305")
        case "m":
            return f"[{parts('mr', '; ')}]"
        case "mr" | "eqArr":
            return parts("e", ", ")
        case "oMathPara":
            return parts("oMath", "; ")
    return "".join(map(on_one_line, node))


def _grouped(text: str) -> str:
    """Puts brackets around a term, unless it is a number, one letter or in brackets already."""
    return text if re.fullmatch(r"[\d.]+|\w|\([^()]*\)", text) else f"({text})"


def _scripts(below: str, above: str) -> str:
    """Writes a subscript and a superscript in plain text."""
    power = raised(above) if re.fullmatch(r"[-−]?\d*", above) else f"^{_grouped(above)}"
    return (below and f"_{_grouped(below)}") + power

"""Telling how a text file is encoded, and bringing its text to one form."""

import codecs
import re

from redraft.core.errors import UsageError

BOM = "\ufeff"
END_PADDING = "\x00\x1a"

# UTF-32's little-endian mark starts with UTF-16's, so it goes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SAMPLE = 65536
_COOKIE = r"\A((?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*)([-\w.]+)"
_META_CHARSET = r"(?i)<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s?=\s?[\"']?([-\w]+)"
_CONTROL = "[\x01-\x06\x0e-\x1a\x1c-\x1f]"
_SURROGATE = "[\ud800-\udfff]"
_STRAY_BYTE = "[\udc80-\udcff]"
_SMALL_SCRIPTS = "[\t\n\r -\u017f\u0370-\u06ff\u3000-\u30ff\uff00-\uff65]"
_LARGE_SCRIPTS = "[\u0900-\u0e7f\u1e00-\u27ff\u4e00-\u9fff\uac00-\ud7a3\U0001f000-\U0001faff]"


def unpack(data: bytes, name: str) -> tuple[str, str]:
    """The text with its BOM and line ends, and its codec. `pack` gives the same bytes back."""
    codec = _detect(data, name)
    try:
        text = data.decode(codec, _errors(codec))
    except UnicodeError:
        raise UsageError(f"{name} is damaged or cut short as {codec} text. Save it again as UTF-8.") from None
    sample = text[:_SAMPLE]
    if "\x00" in text.rstrip(END_PADDING) or len(re.findall(_CONTROL, sample)) > 2 + len(sample) / 100:
        raise UsageError(f"{name} is binary: it holds NUL or control bytes. Save it as plain text.")
    if codec == "cp1252" and _is_another_script(data[:_SAMPLE]):
        raise UsageError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text, codec


def pack(text: str, codec: str) -> bytes:
    return text.encode(codec, _errors(codec))


def normalise(text: str) -> str:
    """Without a BOM or DOS padding, with `\\n` line ends, and fit to be encoded."""
    return _without_surrogates(text.lstrip(BOM).rstrip(END_PADDING).replace("\r\n", "\n").replace("\r", "\n"))


def _without_surrogates(text: str) -> str:
    if text.isascii() or not re.search(_SURROGATE, text):
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    # A byte that was not UTF-8 was most likely pasted in from a Windows program.
    text = re.sub(_STRAY_BYTE, lambda byte: pack(byte[0], "utf-8").decode("cp1252", "replace"), text)
    return re.sub(_SURROGATE, "\ufffd", text)


def as_utf8(text: str) -> bytes:
    """With the coding cookie, if there is one, changed to match."""
    return re.sub(_COOKIE, r"\g<1>utf-8", _without_surrogates(text), count=1).encode()


def _errors(codec: str) -> str:
    return "surrogatepass" if codec.startswith(("utf-16", "utf-32")) else "surrogateescape"


def _detect(data: bytes, name: str) -> str:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return codec
    head = data[:1024].decode("latin-1")
    # Python obeys a cookie even in a file that is valid UTF-8, so the code must be read the same way.
    if name.lower().endswith((".py", ".pyi", ".pyw")) and (cookie := _declared(_COOKIE, head)):
        return cookie
    if wide := _unmarked_utf16(data[:_SAMPLE]):
        return wide
    if _is_mostly_utf8(data):
        return "utf-8"
    declared = _declared(_COOKIE, head) or _declared(_META_CHARSET, head)
    # Pages that say Latin-1 or ASCII mean Windows-1252, and this one is plainly not UTF-8.
    return declared if declared and declared not in ("utf-8", "iso8859-1", "ascii") else "cp1252"


def _declared(pattern: str, head: str) -> str | None:
    if not (match := re.search(pattern, head)):
        return None
    label = match.groups()[-1]
    try:
        return codecs.lookup(label).name if b"# a\\n".decode(label) == "# a\\n" else None
    except (LookupError, UnicodeError):
        return None


def _unmarked_utf16(sample: bytes) -> str | None:
    """Almost any bytes read as ideographs, so it takes spaces, letters or punctuation to be sure."""
    low = len(re.findall(rb"[\x00-\x06]", sample.rstrip(b"\x00")))
    # A stray NUL in a short text would otherwise turn its words into ideographs.
    stray = low < len(sample) / 8 and re.search(rb"[A-Za-z]{2} [a-z]{2}", sample) and _is_mostly_utf8(sample)
    if stray or low <= len(sample) / 100:
        return None
    readings = []
    for codec in ("utf-16-le", "utf-16-be"):
        text = sample.decode(codec, "replace")
        letters, others = (len(re.findall(kind, text)) for kind in (_SMALL_SCRIPTS, _LARGE_SCRIPTS))
        if letters and letters + others > 0.9 * len(text):
            readings.append((2 * letters + others, codec))
    return max(readings)[1] if readings else None


def _is_mostly_utf8(data: bytes) -> bool:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        readable = data.decode("utf-8", "ignore")
        stray = len(data) - len(readable.encode("utf-8"))
        return len(readable) - len(readable.encode("ascii", "ignore")) >= stray
    return True


def _is_another_script(sample: bytes) -> bool:
    """Western text has an accent here and there; other legacy encodings have whole words of high bytes."""
    return sum(map(len, re.findall(rb"[\xa1-\xff]{4,}|(?:[\x81-\x9f].){4,}", sample))) > 4 + len(sample) / 5

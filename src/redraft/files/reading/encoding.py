"""From bytes to text, and from any text to one form."""

import codecs
import tokenize

from redraft.core.errors import UsageError

BOM = "\ufeff"
END_PADDING = "\x00\x1a"

# Unicode, and the commonest code pages of Windows. Each further one makes short Western text likelier to be
# misread.
_SAVED_AS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5"),
)
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding."


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str | None]:
    """Returns the text with its own line ends, and its encoding unless that is UTF-8."""
    codec = codec_of(data, name, encoding)
    try:
        text = data.decode(codec)
    except (UnicodeError, LookupError):
        raise undecodable(name, codec) from None
    if "\x00" in text.rstrip(END_PADDING):
        raise UsageError(f"{name} holds NUL bytes when read as {codec}, so it seems binary. {_REMEDY}")
    # Plain ASCII is in every code page, and what is added to it should be UTF-8.
    return text, None if is_utf8(codec) or (text.isascii() and len(text) == len(data)) else codec


def codec_of(data: bytes, name: str, encoding: str | None, *, most: int | None = None) -> str:
    """Chooses the codec for a file, going by no more than `most` of its bytes."""
    if encoding is not None:
        return checked(encoding)
    if name.lower().endswith((".py", ".pyi", ".pyw")):
        try:
            return tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)[0]
        except SyntaxError as error:
            raise UsageError(f"Python cannot read {name} ({error.msg}). {_REMEDY}") from None
    import chardet

    found = chardet.detect(
        data.removesuffix(b"\x1a"),
        max_bytes=most or len(data) + 1,
        include_encodings=_SAVED_AS,
        compat_names=False,
        no_match_encoding="utf-8",
    )["encoding"]
    if found is None:
        raise UsageError(f"{name} seems to be binary, not text. {_REMEDY}")
    return "utf-8" if found == "ascii" else found


def checked(encoding: object) -> str:
    """Returns Python's name for an encoding that the user named. Raises UsageError if there is none."""
    try:
        "a".encode(encoding)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            f"--encoding {str(encoding)[:40]!r} names no text encoding. Give one such as utf-8, utf-16 or "
            "windows-1252."
        ) from None
    return codecs.lookup(str(encoding)).name


def is_utf8(codec: str) -> bool:
    return codec in ("utf-8", "utf-8-sig")


def undecodable(name: str, codec: str) -> UsageError:
    return UsageError(f"{name} is not valid {codec} text. {_REMEDY}")


def normalise(text: str) -> str:
    """Returns a text without a BOM or DOS padding, with `\\n` line ends, and fit to be encoded."""
    return well_formed(text.lstrip(BOM).rstrip(END_PADDING).replace("\r\n", "\n").replace("\r", "\n"))


def well_formed(text: str) -> str:
    """Joins a text's surrogate pairs, and replaces its lone surrogates."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

"""Tells a file's language from its suffix. Only Python is run, and the others rely on `--test-command`."""

from pathlib import PurePath

_SUFFIXES = {
    "python": (".py", ".pyi", ".pyw"),
    "javascript": (".js", ".mjs", ".cjs", ".jsx"),
    "typescript": (".ts", ".tsx", ".mts", ".cts"),
    "rust": (".rs",),
    "go": (".go",),
    "java": (".java",),
    "kotlin": (".kt",),
    "swift": (".swift",),
    "scala": (".scala",),
    "c": (".c", ".h"),
    "cpp": (".cpp", ".cc", ".cxx", ".hpp", ".hh"),
    "csharp": (".cs",),
    "ruby": (".rb",),
    "php": (".php",),
    "perl": (".pl",),
    "lua": (".lua",),
    "haskell": (".hs",),
    "julia": (".jl",),
    "r": (".r",),
    "bash": (".sh", ".bash"),
    "powershell": (".ps1",),
    "sql": (".sql",),
    "css": (".css", ".scss"),
    "dart": (".dart",),
    "zig": (".zig",),
    "elixir": (".ex", ".exs"),
    "erlang": (".erl",),
    "clojure": (".clj",),
    "ocaml": (".ml", ".mli"),
    "vue": (".vue",),
    "svelte": (".svelte",),
    "terraform": (".tf",),
    "html": (".html",),
    "json": (".json",),
    "yaml": (".yaml", ".yml"),
    "toml": (".toml",),
    "xml": (".xml",),
}
# Code under the code recipe, and otherwise a document or an answer in a given format.
_ALSO_TEXT = ("html", "json", "yaml", "toml", "xml")


def language_of_file(name: str) -> str | None:
    suffix = PurePath(name).suffix.lower()
    return next((language for language, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def is_program(name: str) -> bool:
    return language_of_file(name) not in (None, *_ALSO_TEXT)


def is_document(name: str) -> bool:
    """Tells whether a file's name is that of prose. A text with no name is taken for prose."""
    suffixes = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".tex", ".docx", ".pdf")
    return not name or PurePath(name).suffix.lower() in (*suffixes, ".srt", ".vtt", ".po", ".pot")


def suffix_of(language: str | None) -> str:
    """Returns the usual suffix for a language's files, or ".txt" if it is unknown."""
    return _SUFFIXES.get(language or "", (".txt",))[0]

"""Languages and their files. Only Python is run; the others rely on `--check-command`."""

from pathlib import PurePath

_SUFFIXES = {
    "python": (".py", ".pyi", ".pyw"),
    "javascript": (".js", ".mjs", ".cjs", ".jsx"),
    "typescript": (".ts", ".tsx"),
    "rust": (".rs",),
    "go": (".go",),
    "java": (".java",),
    "kotlin": (".kt",),
    "swift": (".swift",),
    "scala": (".scala",),
    "c": (".c", ".h"),
    "cpp": (".cpp", ".cc", ".hpp"),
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
    "html": (".html",),
    "css": (".css",),
}


def language_of_file(name: str) -> str | None:
    suffix = PurePath(name).suffix.lower()
    return next((language for language, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def suffix_of(language: str | None) -> str:
    return _SUFFIXES.get(language or "", (".txt",))[0]

"""Looks through the files of a snapshot for the values that must be masked."""

from collections.abc import Iterator, Mapping
from itertools import islice

from redraft.files.names import folders_above, is_test
from redraft.files.secrets.policy import is_secret, may_be_private
from redraft.files.secrets.values import SecretValue, pasted_keys_in, secrets_in
from redraft.files.trees.store import Store, TreeEntry

_MOST_FILES, _LARGEST_FILE = 300, 256_000


def scan(
    entries: Mapping[str, TreeEntry], lent: Mapping[str, TreeEntry], store: Store
) -> Iterator[SecretValue]:
    """Finds the secrets in a tree's private and ignored files, and keys pasted into uncommitted code."""
    files = {**lent, **entries}
    submodules = {path for path, entry in entries.items() if entry.kind == "submodule"}
    ignored = [path for path in lent if may_be_private(path) or submodules.isdisjoint(folders_above(path))]
    own = [path for path in entries if may_be_private(path) and (is_secret(path) or not is_test(path))]
    likeliest_first = sorted([*own, *ignored], key=lambda path: not may_be_private(path))
    for path, content in _read_small(likeliest_first, files, store):
        if b"\0" not in content or may_be_private(path):
            yield from secrets_in(path, content, is_code=path in own and not is_secret(path))

    uncommitted = [path for path in entries if not store.is_in_git(entries[path].id) and not is_test(path)]
    for _, content in _read_small(uncommitted, files, store):
        yield from pasted_keys_in(content)


def _read_small(
    paths: list[str], files: Mapping[str, TreeEntry], store: Store
) -> Iterator[tuple[str, bytes]]:
    """Reads the first of these files that are small enough to be settings, files of credentials included."""
    small = ((path, files[path].id) for path in paths if _is_small_file(files[path], store))
    ids = dict(islice(small, _MOST_FILES))
    contents = store.read(ids.values())
    return ((path, contents[name][:_LARGEST_FILE]) for path, name in ids.items() if name in contents)


def _is_small_file(entry: TreeEntry, store: Store) -> bool:
    if entry.kind not in ("file", "secret"):
        return False
    return entry.id not in store.on_disk or store.on_disk[entry.id].size <= _LARGEST_FILE

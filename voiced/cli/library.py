"""voiced library and voiced tables"""

from dataclasses import asdict

from voiced import paths
from voiced.cli.printing import plain, print_json
from voiced.errors import VoicedError
from voiced.tools import sheets
from voiced.tools.library import open_library

_FOUND_AT_MOST = 10


def list_entries(words: str, *, as_json: bool) -> None:
    with open_library(paths.state_folder()) as library:
        entries = [entry for entry, _ in library.search(words, _FOUND_AT_MOST)] if words else library.entries()
    for entry in entries:
        if as_json:
            print_json(asdict(entry))
        else:
            print(plain(f"{entry.id:>4}  {entry.published_at or '':<10}  {entry.title}  {entry.url}"))


def delete_entries(ids: list[int], *, everything: bool) -> None:
    if bool(ids) == everything:
        raise VoicedError("Give the ids from `voiced library list`, or --all.")
    with open_library(paths.state_folder()) as library:
        known = {entry.id for entry in library.entries()}
        if unknown := set(ids) - known:
            raise VoicedError(f"The library has no entry {min(unknown)}, so nothing was deleted.")
        library.delete(doomed := sorted(set(ids) or known))
    print(f"Deleted {len(doomed)}.")


def list_tables(*, as_json: bool) -> None:
    for path in sheets.saved(paths.table_folder()):
        if as_json:
            print_json({"csv": str(path), "markdown": str(path.with_suffix(".md"))})
        else:
            print(path)

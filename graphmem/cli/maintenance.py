"""Commands that act on a whole store, with all its tenants."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmem.cli import output
from graphmem.cli.scope import Scope
from graphmem.errors import InputError, StoreError
from graphmem.store.location import is_url, read_location

if TYPE_CHECKING:
    from graphmem.store.moving import Progress
    from graphmem.store.scope import SpaceKey

_SHOWN = 10  # Problems, of which a damaged store or pack may have thousands.


def _progress(doing: str) -> "Progress":
    def track(keys: Sequence["SpaceKey"]) -> Iterable["SpaceKey"]:
        from rich.progress import track

        console = output.console(stderr=True)
        return track(keys, doing, console=console, transient=True, disable=not console.is_terminal)

    return track


def _some(lines: Sequence[object]) -> str:
    more = [f"... and {len(lines) - _SHOWN:,} more."] if len(lines) > _SHOWN else []
    return "\n".join(f"  {line}" for line in (*lines[:_SHOWN], *more))


def backup(
    scope: Scope, file: Annotated[str, typer.Argument(help="A new file.", show_default=False)]
) -> None:
    """Copy the whole store to one SQLite file. Safe while others write."""
    from graphmem.store.backup import back_up
    from graphmem.store.database import IN_MEMORY, opened

    if is_url(file) or file == IN_MEMORY:
        raise InputError("A backup is a file. To copy a store to a server, use `graphmem move`.")
    path = Path(read_location(file))
    with opened(scope.location(), create=False) as database:
        back_up(database, path, _progress("Copying"))
    size = path.stat().st_size
    scope.answer(
        {"file": path, "bytes": size}, lambda _: output.say(f"Wrote {path} ({size / 1e6:,.1f} MB).")
    )


def doctor(scope: Scope) -> None:
    """Check the store, the model and the packs. Exits with 1 if anything is wrong."""
    from graphmem.lifecycle.doctor import examine

    is_unused = scope.store is None and not Path(scope.location()).exists()
    store = None if is_unused else scope.location()
    found = examine(store, scope.embedder, scope.pack or (), _progress("Reading"))

    def show(_: object) -> None:
        for part, summary, problems in found:
            verdict = "FAILED" if problems else "ok"
            output.say(f"{verdict:6}  {part}: {summary}", "red" if problems else "")
            if problems:
                output.say(_some(problems))

    scope.answer([{**one._asdict(), "ok": not one.problems} for one in found], show)
    if any(one.problems for one in found):
        raise typer.Exit(1)


def move(
    scope: Scope,
    target: Annotated[
        str,
        typer.Argument(
            help="A PostgreSQL URL, or a file.", envvar="GRAPHMEM_TARGET", show_default=False
        ),
    ],
) -> None:
    """Copy the whole store into another, and verify it. Safe to repeat; the source stays."""
    from graphmem.store import moving
    from graphmem.store.database import IN_MEMORY, opened

    if target == IN_MEMORY:
        raise InputError("A store in memory would end with this command. Name a URL or a file.")
    with opened(scope.location(), create=False) as old, opened(target) as new:
        moved = moving.move(old, new, _progress("Copying"))
        if moved.conflicts:
            raise StoreError(
                "These spaces were written in both stores, and were left as they are; all others "
                f"are copied. Merge each with `export` and `restore`:\n{_some(moved.conflicts)}"
            )
        if late := moving.behind(old, new, _progress("Verifying")):
            raise StoreError(
                f"{output.count(len(late), 'space')} changed during the move. "
                f"Stop whatever uses {old.backend.name}, and run this again."
            )
    scope.answer(
        {"copied": moved.copied, "rows": moved.rows, "present": moved.present},
        lambda _: output.say(
            f"Copied and verified {output.count(moved.copied, 'space')} "
            f"({output.count(moved.rows, 'row')}); {moved.present:,} there already.\n"
            f"Use {new.backend.name} from now on. Erasures there do not reach "
            f"{old.backend.name}, so delete that when you are satisfied."
        ),
    )


def shard(
    scope: Scope,
    shards: Annotated[
        list[str],
        typer.Argument(
            help="PostgreSQL URLs, as the coordinator reaches them too.",
            envvar="GRAPHMEM_SHARDS",
            show_default=False,
        ),
    ],
) -> None:
    """Make an empty PostgreSQL database, the --store, the coordinator of these shards."""
    from graphmem.store.database import require_psycopg

    if not all(map(is_url, urls := [scope.location(), *shards])):
        raise InputError("The --store and every shard must be a postgresql:// URL.")
    require_psycopg()
    from graphmem.store.sharding import set_up

    coordinator, *others = map(read_location, urls)
    names = set_up(coordinator, others)
    scope.answer(
        {"shards": names}, lambda _: output.say(f"The store is spread over:\n{_some(names)}")
    )

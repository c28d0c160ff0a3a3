"""Recognises a store, and brings an older one up to date."""

import threading
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from graphmem.errors import StoreError
from graphmem.store.schema import PREFIX, REVISION, SHARD_TABLE, VERSION_TABLE

_lock = threading.Lock()  # Alembic keeps the running migration in a global.


def is_current(connection: Connection, where: str, *, alone: bool, create: bool) -> bool:
    """False for an older store, or one to create. `alone` refuses the company of other tables."""
    tables = inspect(connection).get_table_names()
    if SHARD_TABLE in tables:
        raise StoreError(f"{where} is one shard of a store. Use the URL of its coordinator.")
    if VERSION_TABLE not in tables:
        if any(alone or name.startswith(PREFIX) for name in tables):
            raise StoreError(f"{where} is another program's database, not a graphmem store.")
        if not create:
            raise StoreError(f"There is no store at {where}.")
        return False
    found = str(connection.scalar(select(table(VERSION_TABLE, column("version_num")))))
    if not found.isdecimal() or int(found) > int(REVISION):
        raise StoreError(
            f"{where} has format {found}, from a newer version of graphmem; this one reads "
            f"formats up to {REVISION}. Upgrade graphmem to open it."
        )
    return found == REVISION


def upgrade(connection: Connection) -> None:
    """Runs inside the caller's transaction, so that it happens whole or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    with _lock:
        command.upgrade(config, "head")

"""Recognises a store, and brings an older one up to date."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from graphmem.errors import StoreError
from graphmem.store.schema import REVISION, VERSION_TABLE


def is_current(connection: Connection, where: str) -> bool:
    """False for an empty or older store. Anything else that is not current is refused."""
    tables = inspect(connection).get_table_names()
    if VERSION_TABLE not in tables:
        if tables:
            raise StoreError(f"{where} is another program's database, not a graphmem store.")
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
    command.upgrade(config, "head")

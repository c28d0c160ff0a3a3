"""Alembic's entry point. The caller holds the connection and its transaction."""

from alembic import context

from graphmem.store.schema import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()

"""Every error that graphmem raises on purpose.

GraphmemError
├── InputError       an argument, message or file that cannot be used; nothing was written
├── NotFoundError    no such id in this scope
├── AccessError      the scope or the tenant's policy does not allow the call
├── StoreError       the store cannot be opened, read or written
├── PackError        a pack's tables are unreadable or inconsistent
└── ModelError       the embedding model or an optional dependency is not available
"""


class GraphmemError(Exception):
    """The base of all graphmem errors."""


class InputError(GraphmemError, ValueError):
    """An argument, message or file cannot be used. Nothing was written."""


class NotFoundError(GraphmemError, LookupError):
    """There is no such id in this scope."""


class AccessError(GraphmemError):
    """The scope or the tenant's policy does not allow the call."""


class StoreError(GraphmemError):
    """The store cannot be opened, read or written."""


class PackError(GraphmemError):
    """A pack's tables are unreadable or inconsistent."""


class ModelError(GraphmemError):
    """The embedding model or an optional dependency is not available."""

"""Removes passwords, keys, and card, bank and identity numbers before anything is stored.

Four finders read a text: `keys` and `numbers` know a secret by its form, `code` by the field or
command that holds it, and `prose` by what the speaker calls it. Nothing here uses the network.
"""

from graphmem.language.secrets.data import remove_secrets_from_data
from graphmem.language.secrets.passage import REMOVED
from graphmem.language.secrets.text import Screened, remove_secrets

__all__ = ["REMOVED", "Screened", "remove_secrets", "remove_secrets_from_data"]

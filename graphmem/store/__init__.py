"""The system of record. It knows scopes and rows, and no language."""

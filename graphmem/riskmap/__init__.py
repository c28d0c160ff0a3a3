"""The risk map: shared, read-only and free of user data."""

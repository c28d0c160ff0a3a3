"""The read route: from a request to alerts, the profile, bridges and search results."""

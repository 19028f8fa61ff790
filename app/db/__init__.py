"""The database: the only state that the service has."""

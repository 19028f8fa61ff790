"""Users: a client's own ids for the people who rate."""

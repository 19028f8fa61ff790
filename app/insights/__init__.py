"""What the service can say about its own data."""

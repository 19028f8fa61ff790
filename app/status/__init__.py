"""How the service is doing: health, counts and metrics."""

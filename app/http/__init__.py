"""What every route shares: access, errors, limits, logs and metrics."""

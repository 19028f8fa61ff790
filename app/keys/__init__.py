"""API keys, and the short-lived tokens that they issue to users."""

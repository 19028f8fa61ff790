"""The web page: static files that call the public API."""

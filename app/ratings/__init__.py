"""Ratings, and the marks that have no stars: seen, not interested and watchlist."""

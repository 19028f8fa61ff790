"""The catalogue of movies."""

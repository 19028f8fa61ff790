"""Bringing in ratings, movies and histories from the files that people have."""

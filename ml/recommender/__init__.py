"""The recommender: taste (how many stars?) blended with interest (what next?)."""

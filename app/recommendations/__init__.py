"""Lists of movies and predicted ratings, from the live model and each user's current ratings."""

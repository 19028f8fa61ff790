"""The models on tables, put to work on the service's own ratings."""

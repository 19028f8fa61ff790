"""Training the recommender, keeping its versions, and serving the live one."""

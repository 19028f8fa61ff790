"""Jobs: rows in the database, which a worker holds under a lease while it runs them."""

"""Movies: the catalogue, in the database and in each process's memory."""

"""The service: HTTP, SQL, jobs and the command line. The mathematics is in `ml`."""

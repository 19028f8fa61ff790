"""Alembic migrations. A landed one is never edited, and none imports application code."""

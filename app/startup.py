"""What every entry point does first."""

from app.db.database import Database
from app.db.migrate import migrate
from app.ratings.scale import check_settings
from app.settings import Settings


def open_database(settings: Settings) -> Database:
    """Connect, migrate, and refuse settings that contradict what is stored."""
    database = Database(settings)
    try:
        migrate(database)
        with database.connect() as connection:
            check_settings(connection, settings)
    except BaseException:
        database.close()
        raise
    return database

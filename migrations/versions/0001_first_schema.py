"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="api_keys_pkey"),
        sa.UniqueConstraint("digest", name="api_keys_digest_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "blobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("written_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="blobs_pkey"),
        sqlite_autoincrement=True,
    )
    counters = op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="counters_pkey"),
    )
    op.create_table(
        "movies",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text()),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("other_titles", sa.JSON(), nullable=False),
        sa.Column("year", sa.Integer()),
        sa.Column("genres", sa.JSON(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("available", sa.Boolean(), nullable=False),
        sa.Column("imdb_id", sa.Text()),
        sa.Column("tmdb_id", sa.Integer()),
        sa.Column("poster_url", sa.Text()),
        sa.Column("features", sa.JSON()),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name="movies_pkey"),
        sa.UniqueConstraint("id", name="movies_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("movies_revision_idx", "movies", ["revision"])
    op.create_table(
        "state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="state_pkey"),
    )
    op.create_table(
        "users",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("metadata", sa.JSON()),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name="users_pkey"),
        sa.UniqueConstraint("id", name="users_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("users_revision_idx", "users", ["revision"])
    op.create_table(
        "blob_chunks",
        sa.Column("blob_id", sa.Integer(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["blob_id"], ["blobs.id"], name="blob_chunks_blob_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("blob_id", "start", name="blob_chunks_pkey"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text()),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("step", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Text()),
        sa.Column("lease_ends_at", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("input_blob", sa.Integer()),
        sa.Column("output_blob", sa.Integer()),
        sa.Column("output_name", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("bad_input", sa.Boolean(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("result", sa.JSON()),
        sa.ForeignKeyConstraint(["input_blob"], ["blobs.id"], name="jobs_input_blob_fkey"),
        sa.ForeignKeyConstraint(["output_blob"], ["blobs.id"], name="jobs_output_blob_fkey"),
        sa.PrimaryKeyConstraint("id", name="jobs_pkey"),
        sqlite_autoincrement=True,
    )
    op.create_index("jobs_status_idx", "jobs", ["status"])
    op.create_table(
        "not_interested",
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("movie_pk", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
        sa.PrimaryKeyConstraint("user_pk", "movie_pk", name="not_interested_pkey"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "ratings",
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("movie_pk", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
        sa.Column("stars", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("user_pk", "movie_pk", name="ratings_pkey"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "recommenders",
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("blob_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["blob_id"], ["blobs.id"], name="recommenders_blob_id_fkey"),
        sa.PrimaryKeyConstraint("version", name="recommenders_pkey"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "seen",
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("movie_pk", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
        sa.PrimaryKeyConstraint("user_pk", "movie_pk", name="seen_pkey"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "suspects",
        sa.Column("user_pk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("ratings", sa.Integer(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_pk"], ["users.pk"], name="suspects_user_pk_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_pk", name="suspects_pkey"),
    )
    op.create_table(
        "table_models",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("blob_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["blob_id"], ["blobs.id"], name="table_models_blob_id_fkey"),
        sa.PrimaryKeyConstraint("pk", name="table_models_pkey"),
        sa.UniqueConstraint("kind", "name", "version", name="table_models_kind_name_version_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tallies",
        sa.Column("movie_pk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ratings", sa.Integer(), nullable=False),
        sa.Column("rating_sum", sa.Double(), nullable=False),
        sa.Column("seen", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["movie_pk"], ["movies.pk"], name="tallies_movie_pk_fkey"),
        sa.PrimaryKeyConstraint("movie_pk", name="tallies_pkey"),
    )
    op.create_index("tallies_revision_idx", "tallies", ["revision"])
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("issuer_digest", sa.Text()),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_pk"], ["users.pk"], name="tokens_user_pk_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="tokens_pkey"),
    )
    op.create_index("tokens_expires_at_idx", "tokens", ["expires_at"])
    op.create_index("tokens_user_pk_idx", "tokens", ["user_pk"])
    op.create_table(
        "watchlist",
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("movie_pk", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
        sa.PrimaryKeyConstraint("user_pk", "movie_pk", name="watchlist_pkey"),
        sqlite_with_rowid=False,
    )
    names = ["catalogue", "ratings", "removals", "keys", "recommender", "table_models"]
    op.bulk_insert(counters, [{"name": name, "value": 0} for name in names])

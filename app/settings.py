"""Settings, read from MATINEE_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, FilePath, FiniteFloat, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MATINEE_", env_ignore_empty=True, hide_input_in_errors=True, frozen=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("matinee", appauthor=False))
    database_url: SecretStr | None = None
    database_password_file: FilePath | None = None
    api_key: SecretStr | None = None
    rating_min: FiniteFloat = 0
    rating_max: FiniteFloat = 5
    auto_train: bool = True
    dask_scheduler: str | None = None
    movielens_url: str = "https://files.grouplens.org/datasets/movielens"
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"

    @property
    def cache_folder(self) -> Path:
        return self.home / "cache"

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _ignore_case(cls, word: str) -> str:
        return word.lower()

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, origins: object) -> object:
        if isinstance(origins, str):
            return tuple(origin.rstrip("/") for origin in origins.replace(",", " ").split())
        return origins

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if self.rating_min >= self.rating_max:
            raise ValueError("MATINEE_RATING_MIN must be below MATINEE_RATING_MAX")
        return self

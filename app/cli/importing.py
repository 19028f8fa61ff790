"""`matinee import`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.terminal import progress_bar, say

Column = Annotated[str | None, typer.Option(metavar="NAME", help="Its name, or its number from 1.")]


def import_files(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or zips.")],
    user: Annotated[str | None, typer.Option(metavar="ID", help="Whose export it is.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    prefix: Annotated[str, typer.Option(help="Put before the files' user and movie ids.")] = "",
    add_unmatched: Annotated[
        bool, typer.Option("--add-unmatched", help="Add films that the catalogue lacks.")
    ] = False,
    match: Annotated[
        list[str] | None, typer.Option(metavar="FILM=ID", help="Settle an unmatched film.")
    ] = None,
    out_of: Annotated[
        float | None, typer.Option(help="Convert from a scale with this top.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(metavar="day-first|month-first")] = None,
    mark: Annotated[
        str | None,
        typer.Option(metavar="seen|watchlist|not_interested", help="Store marks, not ratings."),
    ] = None,
    user_column: Column = None,
    movie_column: Column = None,
    title_column: Column = None,
    rating_column: Column = None,
    time_column: Column = None,
) -> None:
    """Import ratings, movies, viewing histories, or one person's export."""
    from app.cli.import_report import show_report
    from app.cli.opening import opened, validated
    from app.imports.schemas import ImportOptions
    from app.imports.service import import_paths

    options = validated(
        ImportOptions,
        user_id=user,
        dry_run=dry_run,
        prefix=prefix,
        add_unmatched=add_unmatched,
        match=match or [],
        out_of=out_of,
        date_order=date_order,
        mark=mark,
        user_column=user_column,
        movie_column=movie_column,
        title_column=title_column,
        rating_column=rating_column,
        time_column=time_column,
    )
    with opened() as (database, settings), progress_bar() as progress:
        report = import_paths(database, settings, [*map(Path, paths)], options, progress)
    if as_json:
        say(report.model_dump_json(indent=2, ensure_ascii=True))
    else:
        show_report(report)

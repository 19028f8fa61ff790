import mimetypes
import os
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_STATIC = Path(__file__).parent / "static"
_POLICY = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' https: http:",  # a movie's own poster
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # no string can become markup
]
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    # Checked on each load, so that an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}


class _Assets(StaticFiles):
    def file_response(
        self, full_path: str | os.PathLike[str], *args: Any, **options: Any
    ) -> Response:
        response = super().file_response(full_path, *args, **options)
        response.headers.update(_HEADERS)
        return response


def add_page(api: FastAPI, *, keyless: bool) -> None:
    """Serve the page at `/`, and tell it whether to ask for a key."""
    page = (_STATIC / "index.html").read_text("utf-8")
    if keyless:
        page = page.replace(" data-needs-key", "")

    async def show_page(_request: Request) -> Response:
        return HTMLResponse(page, headers=_HEADERS)

    # Windows' registry may call it text/plain, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    api.add_route("/", show_page, include_in_schema=False)
    api.mount("/assets", _Assets(directory=_STATIC))

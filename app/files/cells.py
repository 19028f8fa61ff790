"""Writing text into a CSV cell so that a spreadsheet shows it as text, and reading it back."""

import json
import re
from contextlib import suppress

TOTAL = r"(?i)^(grand )?(totals?|sum):?$"
_FORMULA = re.compile(r"'*[-=+@]")
# What the reader would tidy away or leave out is written as a JSON string.
_FRAGILE = re.compile(rf"{TOTAL}|^'\"|[\x00-\x1f]|^\s|\s$")


def escape(text: str) -> str:
    if _FRAGILE.search(text):
        return "'" + json.dumps(text, ensure_ascii=False)
    return "'" + text if _FORMULA.match(text) else text


def unescape(cell: str) -> str:
    if not cell.startswith("'"):
        return cell
    if cell.startswith("'\""):
        with suppress(ValueError):
            return str(json.loads(cell[1:]))
    return cell[1:] if _FORMULA.match(cell) else cell

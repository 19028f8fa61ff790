"""The ways that one movie's title gets written, and the keys that make them comparable."""

import re
import unicodedata

_YEAR = re.compile(r"(?<=\S)\s{0,3}\((1[89]\d\d|2[01]\d\d)(?:[-–]\d{0,4})?\)$")
_OTHER_TITLE = re.compile(r" \((?:a\.?k\.?a\.? )?((?:[^()]|\([^()]*\))+)\)$")
# "I" is an Italian article too, but moving it would spoil "Me, Myself, I".
_TRAILING_ARTICLE = re.compile(
    r"(.+?), (The|An?|L[aeo]s?|L'|Il|El|Une?|Una|De[rn]?|Die|Das|Det|Eine?|Het|Os|Gli)(?=$|: )"
)
_ARTICLES = {"the", "a", "an"}
NUMERALS = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_SILENT_MARKS = re.compile(r"['’`ʼ\u0300-\u036f]")
_INITIALS = re.compile(r"(?<![\w.'’])[a-z](?:\.[a-z])+\b")  # "E.T." is one word
_WORD = re.compile(r"[^\W_]+")
_SPACES = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def split_year(title: str) -> tuple[str, int | None]:
    """Split "Matrix, The (1999)" into "Matrix, The" and 1999."""
    title = title.strip()
    found = _YEAR.search(title)
    return (title[: found.start()], int(found[1])) if found else (title, None)


def display_titles(title: str) -> list[str]:
    """Turn "Hate (Haine, La)" into the title to show, "Hate", then the others, "La Haine"."""
    others: list[str] = []
    while title.endswith(")") and (found := _OTHER_TITLE.search(title)):
        others.insert(0, found[1])
        title = title[: found.start()]
    return [_article_first(name.strip()) for name in (title, *others)]


def title_keys(title: str) -> list[str]:
    """Give a key for each name within a title, the main one first. There is always one."""
    if not title.rstrip().endswith(")"):
        return [_key(_article_first(title.strip()))]
    names = display_titles(split_year(title)[0])
    return list(dict.fromkeys(_key(name) for name in names))


def _article_first(name: str) -> str:
    found = _TRAILING_ARTICLE.match(name) if ", " in name else None
    if not found:
        return name
    start, article = found.groups()
    gap = "" if article.endswith("'") else " "
    return f"{article}{gap}{start}{name[found.end() :]}"


def _key(name: str) -> str:
    """Drop case, accents, punctuation and an English article, leaving words and single spaces."""
    name = name.casefold()
    if "." in name:
        name = _INITIALS.sub(lambda found: found[0].replace(".", ""), name)
    if name.isascii():
        words = name.replace("&", " and ").encode().translate(_SPACES, b"'`").decode().split()
    else:
        name = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN_LETTERS)
        words = _WORD.findall(_SILENT_MARKS.sub("", name).replace("&", " and "))
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words) or name

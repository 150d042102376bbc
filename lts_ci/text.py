"""Making users' text safe to show."""

from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")

# Control characters, line separators, and the marks that reorder what a terminal shows.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}


def printable(text: str) -> str:
    """One line that neither a terminal nor a CI log reads as a command."""
    text = text.translate(_ESCAPES).replace("##[", "## [").replace("##vso[", "## vso[")
    return f"\\{text}" if text.lstrip().startswith("::") else text


def shorten(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"


def quoted(value: object, width: int = 60) -> str:
    """A value for a message. Masking comes first: a cut secret would no longer be recognised."""
    from lts_ci.secrets import mask

    return f'"{shorten(mask(str(value)), width)}"'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def to_json(value: object) -> str:
    """A CI runner obeys `##[` anywhere in its log. The escape leaves the value as it is."""
    import json

    text = json.dumps(plain(value), ensure_ascii=False)
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")


def masked(result: _T, source: str = "") -> _T:
    """A copy of `result` with the secrets in each of its strings masked, and those of `source`."""
    from lts_ci.secrets import mask

    def visit(value: Any, change: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, dict):
            return {key: visit(item, change) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return getattr(value, "_make", type(value))([visit(item, change) for item in value])
        return value

    texts: dict[str, str] = {}
    copy: _T = visit(result, lambda text: texts.setdefault(text, text))
    # One scan of them all nearly always shows that there is nothing to mask.
    if texts and mask(together := "\n\n".join(texts), source) != together:
        copy = visit(result, lambda text: mask(text, source))
    return copy


def plain(value: Any) -> Any:
    """Named tuples become objects, where `json` would write lists."""
    if not isinstance(value, (dict, list, tuple)):
        return value
    fields = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(fields, dict):
        return {key: plain(item) for key, item in fields.items()}
    return list(map(plain, value))

"""Another tool's task file: its fields, title, and boxes or phases. Listing loads this."""

import re
from functools import cached_property
from typing import Any, NamedTuple

from lts_ci.protocol.fields import milestone_status
from lts_ci.protocol.frontmatter import (
    MAX_DEPTH,
    FormatError,
    YamlReader,
    parse_frontmatter,
)

_ITEM = r"(?:[-*+]|\d{1,9}[.)])"
_MARK = r" ?[xX] ?|[~/-]|[^\S\n]++|[!?>]?(?=\] )"
_BOX = re.compile(
    rf"(?m)^(?:[^\S\n]|>|{_ITEM} (?= *+{_ITEM} ))*{_ITEM}[^\S\n]*+"
    rf"\[({_MARK})\](?!\()(\\?\*(?!\S))?(.*)"
)
_FRONTMATTER = re.compile(
    r"(?>(?:[ \t]*+\n)*)---[ \t]*+\n(?=(?:[ \t]*+(?:#.*+)?\n)*[\"']?[\w$-][\w .-]*+[\"']?:)"
)
# What agents and Backlog.md leave unquoted, and the tools read as text.
_LOOSE_VALUE = r"(?m)^([ \t]*+(?:- (?=[@`])|[\w-]++: ))[ \t]*+([@`].*|\w.*?:(?: .*)?)$"
_LOOSE_ITEM = r"(?<=[\[,])( *+)(@[^,\[\]\n]*+)(?=[,\]])"
_GENERIC_TITLE = r"(?i)^(?:(?:implementation |task )?(?:tasks|plan)|project state) *([:：—–-] *|$)"
_PHASE_STATUS = (
    r"(?i)\bStatus[*_ ]*+[:：]\W{0,8}([a-z][a-z_ -]*)|\[(complete|in_progress|pending)\]"
)


class Step(NamedTuple):
    """A milestone, a phase or a box."""

    id: str
    title: str
    status: str  # as a milestone's


class CarrierFile:
    """Raises `FormatError` for a file that is damaged. Scalars are text, but in JSON."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.body = path, text, ""
        self.fields: dict[str, Any] = {}
        self.yaml: str | None = None  # the source of `fields`
        self._key_lines: dict[str, int] = {}
        if "<<<<<<<" in text or ">>>>>>>" in text:
            from lts_ci.protocol.statefile import refuse_conflict_markers

            refuse_conflict_markers(text)
        if path.endswith(".json"):
            self.fields = _json_object(text)
        elif path.endswith((".yaml", ".yml")):
            self.yaml = text.removesuffix("\n") + "\n"
            reader = YamlReader(self.yaml, 1)
            self.fields, self._key_lines = reader.read(), reader.key_lines
        elif _FRONTMATTER.match(text):
            self._read_frontmatter()
        else:
            self.body = text

    def value(self, key: str) -> str:
        return next(iter(self.values(key)), "")

    def values(self, key: str) -> list[str]:
        """A field, where `a.b` is one inside another; or else what the lines `Key: value` say."""
        value: Any = self.fields
        for part in [key] if key in self.fields else key.split("."):
            value = _in_any_case(value, part) if isinstance(value, dict) else None
        if value is not None:
            return [as_text(value)]
        return [line[1].partition("<!--")[0].strip().strip(" *`_") for line in self._labelled(key)]

    def first_field(self, *keys: str) -> str:
        return next(filter(None, (as_text(self.fields.get(key)) for key in keys)), "")

    def line_of(self, key: str) -> int:
        if line := self._key_lines.get(key):
            return line
        found = self._labelled(key)
        at = self.text.find(found[0][0]) if found else self.text.find(f'"{key}"')
        return self.text.count("\n", 0, max(at, 0)) + 1

    @cached_property
    def title(self) -> str:
        """Empty where the file has none of its own, as under the heading "Tasks"."""
        if title := self.first_field("title", "task", "name", "milestone_name"):
            return title
        heading = re.search(r"(?m)^(#++|```)[ \t]*+(.*)", self.body)
        is_title = heading and heading[1] == "#"
        return re.sub(_GENERIC_TITLE, "", heading[2].strip()) if heading and is_title else ""

    def boxes(self, in_code_too: bool = False) -> list[Step]:
        """Kiro marks a task in hand as `[-]`, and an optional one as `[ ]*`."""
        steps = []
        for mark, optional, words in _BOX.findall(self.body if in_code_too else self.prose):
            status = "in_progress" if mark.strip() else "pending"
            if mark.strip() in ("x", "X"):
                status = "completed"
            elif not in_code_too and (optional or words.lstrip().startswith("~~")):
                status = "skipped"
            steps.append(Step("", words.strip(), status))
        return steps

    def phases(self) -> list[Step]:
        """Each `### Phase` heading with its status. None at all, unless one states a status."""
        steps, is_stated = [], False
        for title, text in re.findall(r"(?m)^### (Phase.*)((?:\n(?!#{1,3} ).*)*)", self.prose):
            stated = re.search(_PHASE_STATUS, title + text)
            words = (stated[1] or stated[2]) if stated else ""
            status = milestone_status(words) or milestone_status(words.partition(" ")[0])
            is_stated |= status is not None
            steps.append(Step("", title.strip(), status or "pending"))
        return steps if is_stated else []

    @cached_property
    def prose(self) -> str:
        """The body without fenced code and comments, which hold examples."""
        text = self.body
        if "```" in text or "~~~" in text:
            from lts_ci.protocol.markdown import code_blocks

            lines = text.split("\n")
            for block in code_blocks(text, 0):
                if "```" in lines[block.start] or "~~~" in lines[block.start]:
                    lines[block.start : block.stop] = [""] * len(block)
            text = "\n".join(lines)
        return without_comments(text)

    def _labelled(self, key: str) -> list[re.Match[str]]:
        """A line above the sections speaks for the file. Those in them may each be one step's."""
        label = rf"(?mi)^[ \t>*_-]*+{re.escape(key)}[*_]*+[ \t]*+[:：](.*)"
        lines = list(re.finditer(label, self.prose))
        is_above = lines and not re.search(r"(?m)^##", self.prose[: lines[0].start()])
        return lines[:1] if is_above else lines

    def _read_frontmatter(self) -> None:
        text = self.text
        try:
            head = parse_frontmatter(text)
        except FormatError as error:
            end = max(text.find("\n---", text.index("---")), 0)
            quoted = re.sub(_LOOSE_ITEM, _in_quotes, re.sub(_LOOSE_VALUE, _in_quotes, text[:end]))
            try:
                head = parse_frontmatter(text := quoted + text[end:])
            except FormatError:
                raise error from None
        self.fields, self._key_lines, self.body = head.fields, head.key_lines, head.body
        lines = text.split("\n", head.closing_line)
        self.yaml = "\n".join(lines[head.opening_line : head.closing_line - 1])


def without_comments(text: str) -> str:
    """Only a comment that starts its line can span lines. An open one runs to the end."""
    return re.sub(r"(?ms)^[ \t]*+<!--.*?(?:-->|\Z)", "", text) if "<!--" in text else text


def without_open_boxes(text: str) -> str:
    """What is indented below such a box goes with it, unless that is a ticked box."""
    kept, margin = [], None
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip())
        if box := _BOX.match(line):
            margin = None if box[1].strip() in ("x", "X") else indent
        elif margin is not None and line.strip() and indent <= margin:
            margin = None
        kept += [line] if margin is None else []
    return "\n".join(kept)


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(as_text, value)))
    return "" if value is None or isinstance(value, dict) else str(value).strip()


def _in_any_case(fields: dict[str, Any], key: str) -> Any:
    alike = (value for name, value in fields.items() if str(name).lower() == key.lower())
    return fields[key] if key in fields else next(alike, None)


def _in_quotes(match: re.Match[str]) -> str:
    return "{}'{}'".format(match[1], match[2].replace("'", "''"))


def _json_object(text: str) -> dict[str, Any]:
    import json

    too_deep = FormatError(f"The file is nested deeper than {MAX_DEPTH} levels.", "Flatten it.")
    try:
        fields = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        message = f"The file is not valid JSON: {getattr(error, 'msg', 'a number is too long')}."
        raise FormatError(message, "Fix that line.", getattr(error, "lineno", 1)) from None
    if not isinstance(fields, dict):
        raise FormatError("The file is not a JSON object.", "Put the task's fields in `{…}`.")
    level: list[Any] = [fields]
    for _ in range(MAX_DEPTH):
        inner = (v for each in level for v in (each.values() if type(each) is dict else each))
        level = [value for value in inner if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return fields

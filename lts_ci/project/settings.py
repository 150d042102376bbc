"""`.lts.toml`: the one optional settings file, at the repository root."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from lts_ci.errors import LtsError
from lts_ci.project.carriers import (
    DATA_ENDINGS,
    Carrier,
    escaped,
    from_table,
    normal_path,
    preset_tables,
    presets,
)

if TYPE_CHECKING:
    from jsonschema import ValidationError

CONFIG_FILE = ".lts.toml"


class Config(NamedTuple):
    language: str | None = None
    state_dirs: tuple[str, ...] = (".long-task-state", ".task-journey", ".agent/task-state")
    exclude: tuple[str, ...] = ()
    rules: Mapping[str, str] = {}
    probe_files: tuple[str, ...] = ()
    probe_template: str | None = None
    autocommit: bool = True
    max_file_mb: float = 10
    carriers: tuple[Carrier, ...] = ()
    merge: str = "commits"
    # No setting: each folder of the repository that a state directory links to, with its name.
    linked: Mapping[str, str] = {}
    # What `probe_template` holds, where the settings come from git.
    probe_text: str | None = None

    def judges_like(self, other: "Config") -> bool:
        """Whether the rules find the same with either."""
        keys = (change.key for change in changed_settings(self, other))
        judging = ("state.", "rules.", "probe.", "carrier.", "ci.")
        is_same = not any(key.startswith(judging) for key in keys)
        return is_same and self.linked == other.linked

    def writing_language(self) -> str:
        """The language of the headings and probe text that we write."""
        locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
        return self.language or ("zh" if locale.startswith("zh") else "en")

    def is_state_file(self, path: str) -> bool:
        """`path`, here and below, is relative to the root and has forward slashes."""
        return self.is_state_path(path) and not self.excludes(path)

    def is_state_path(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return (
            name.endswith(".md")
            and name.lower() != "readme.md"
            and not name.startswith((".#", "._"))  # Emacs locks and macOS resource forks
            and self.state_dir_named(folder) is not None
        )

    def with_presets(self) -> "Config":
        """With each preset that is not named as a carrier too, marked as only detected."""
        named = {carrier.name for carrier in self.carriers}
        others = [c._replace(is_detected=True) for c in presets().values() if c.name not in named]
        return self._replace(carriers=(*self.carriers, *others))

    def carrier_of(self, path: str) -> Carrier | None:
        """The first carrier that has `path` as a task file. A state file is no carrier's."""
        for carrier in self.carriers:
            if carrier.glob_for(path):
                return None if self.is_state_path(path) or self.excludes(path) else carrier
        return None

    def carrier_around(self, path: str) -> Carrier | None:
        """The carrier that has `path` as a task file, or else in its `folder`."""
        if not self.carriers or self.is_state_path(path) or self.excludes(path):
            return None
        return self.carrier_of(path) or next((c for c in self.carriers if c.holds(path)), None)

    def is_task_file(self, path: str) -> bool:
        return self.is_state_file(path) or self.carrier_of(path) is not None

    def carrier_globs(self) -> list[str]:
        return [glob for carrier in self.carriers for glob in carrier.globs()]

    def task_globs(self) -> list[str]:
        """At any depth, they cover every task file."""
        folders = (*self.state_dirs, *self.linked)
        return [*(f"{escaped(folder)}/*.md" for folder in folders), *self.carrier_globs()]

    def folder_globs(self) -> list[str]:
        return [f"{escaped(carrier.folder)}/**" for carrier in self.carriers if carrier.folder]

    def state_dir_named(self, folder: str) -> str | None:
        """Which of the configured state directories `folder` is, at whatever depth."""
        for name in self.state_dirs:
            if folder == name or folder.endswith("/" + name):
                return name
        return self.linked.get(folder)

    def state_dirs_through(self, path: str) -> Iterator[tuple[str, str]]:
        """The state directories that `path` would be or hold, were it a link: (folder, name)."""
        for name in self.state_dirs:
            for start in leading_parts(name):
                folder = path + name.removeprefix(start)
                if f"/{path}".endswith(f"/{start}") and not self.excludes(folder):
                    yield folder, name

    def with_links(self, targets: Iterable[tuple[str, str]]) -> "Config":
        """`targets` gives the folder that a state directory really is, and the name it has."""
        new = {folder: name for folder, name in targets if not self.state_dir_named(folder)}
        return self._replace(linked={**self.linked, **new})

    def in_state_dir(self, path: str) -> bool:
        inside = any(f"/{name}/" in f"/{path}" for name in self.state_dirs)
        inside = inside or any(path.startswith(f"{folder}/") for folder in self.linked)
        return inside and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        if not self.exclude:
            return False
        from fnmatch import fnmatchcase

        return any(
            fnmatchcase(candidate, pattern)
            for glob in self.exclude
            for pattern in (glob, f"{glob}/*")
            for candidate in (path, f"/{path}")
        )


class SettingChange(NamedTuple):
    key: str
    before: Any  # None for a key that is not set, and has no default
    after: Any


def changed_settings(before: Config, after: Config) -> list[SettingChange]:
    old, new = _by_key(before), _by_key(after)
    changes = (SettingChange(key, old.get(key), new.get(key)) for key in sorted({*old, *new}))
    return [change for change in changes if change.before != change.after]


def _by_key(config: Config) -> dict[str, Any]:
    return {
        "language": config.language,
        "state.dirs": config.state_dirs,
        "state.exclude": config.exclude,
        **{f"rules.{rule}": level for rule, level in config.rules.items()},
        "probe.files": config.probe_files,
        "probe.template": config.probe_template,
        "probe.template.checksum": _checksum(config.probe_text),
        "turn.autocommit": config.autocommit,
        "turn.max_file_mb": config.max_file_mb,
        "ci.merge": config.merge,
        **{f"carrier.{carrier.name}": _described(carrier) for carrier in config.carriers},
        **{f"carrier.{c.name}.schema.checksum": _checksum(c.schema_text) for c in config.carriers},
    }


def _described(carrier: Carrier) -> dict[str, Any]:
    unset = {"name": carrier.name, **Carrier._field_defaults, "schema_text": carrier.schema_text}
    return {key: value for key, value in carrier._asdict().items() if value != unset.get(key)}


def _checksum(text: str | None) -> str | None:
    if text is None:
        return None
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()[:12]


def leading_parts(path: str) -> list[str]:
    """`a/b` gives `a` and `a/b`."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def is_inside(path: str) -> bool:
    """Whether a normalised path from the root names something below it."""
    return path.partition("/")[0] not in ("", ".", "..")


def load_config(root: str) -> Config:
    try:
        with open(os.path.join(root, CONFIG_FILE), "rb") as file:
            config = parse_config(file.read())
    except FileNotFoundError:
        config = Config()
    return config.with_links(_links_on_disk(os.path.realpath(root), config))


def _links_on_disk(root: str, config: Config) -> Iterator[tuple[str, str]]:
    for name in config.state_dirs:
        is_linked = any(os.path.islink(f"{root}/{part}") for part in leading_parts(name))
        if is_linked and not config.excludes(name):
            target = os.path.relpath(os.path.realpath(f"{root}/{name}"), root).replace(os.sep, "/")
            if is_inside(target):
                yield target, name


def parse_config(data: bytes) -> Config:
    import tomllib

    from lts_ci.schema import Schema

    try:
        settings = tomllib.loads(data.decode("utf-8-sig"), parse_float=_number)
    except UnicodeDecodeError:
        raise LtsError("config", f"{CONFIG_FILE} is not UTF-8.", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        message = f"{CONFIG_FILE} is not valid TOML: {error}."
        raise LtsError("config", message, "Fix that line.") from None
    for fault in Schema("config").errors(settings):
        raise _explain(fault)
    state, probe = settings.get("state", {}), settings.get("probe", {})
    return Config(
        language=settings.get("language"),
        state_dirs=_paths(state.get("dirs", Config().state_dirs)),
        exclude=_paths(state.get("exclude", ())),
        rules=settings.get("rules", {}),
        probe_files=_paths(probe.get("files", ())),
        probe_template=_paths([probe["template"]])[0] if "template" in probe else None,
        carriers=_carriers(settings.get("carrier", ())),
        **settings.get("turn", {}),
        **settings.get("ci", {}),
    )


def _carriers(tables: Iterable[dict[str, Any]]) -> tuple[Carrier, ...]:
    """A table's own keys replace those of its preset."""
    carriers: dict[str, Carrier] = {}
    for table in tables:
        if preset := table.get("preset"):
            if preset not in preset_tables():
                hint = f"The presets are: {', '.join(preset_tables())}."
                raise bad_setting(f"there is no preset `{preset}`.", hint)
            table = {"name": preset, **preset_tables()[preset], **table}
        for key in ("name", "files", "finished"):
            if key not in table:
                hint = "Give it a `preset`, or else a `name`, `files` and `finished`."
                raise bad_setting(f"a [[carrier]] has no `{key}`.", hint)
        carrier = from_table(table)
        if carrier.name in carriers:
            message = f"two carriers are named `{carrier.name}`."
            raise bad_setting(message, "Remove one, or give it another `name`.")
        has_data = any(glob.endswith(DATA_ENDINGS) for glob in carrier.files)
        if has_data and carrier.finished not in ("key", "never"):
            message = f"the carrier `{carrier.name}` has JSON or YAML files, which hold no boxes."
            raise bad_setting(message, 'Set `finished = { key = "status", values = ["done"] }`.')
        carriers[carrier.name] = carrier
    return tuple(carriers.values())


def _number(typed: str) -> float:
    """NaN would pass every limit in the schema."""
    if typed.endswith("nan"):
        raise ValueError("nan is not a number")
    return float(typed)


def _paths(typed: list[str]) -> tuple[str, ...]:
    return tuple(map(normal_path, typed))


def _explain(fault: "ValidationError") -> LtsError:
    from difflib import get_close_matches

    from lts_ci.text import quoted

    schema: Any = fault.schema
    instance: Any = fault.instance
    where = ".".join(key for key in fault.absolute_path if isinstance(key, str))
    if fault.validator == "additionalProperties":
        known = list(schema["properties"])
        unknown = next(key for key in instance if key not in known)
    elif "propertyNames" in fault.schema_path:
        known, unknown = schema["enum"], instance
    elif fault.validator == "required":
        missing = next(key for key in schema["required"] if key not in instance)
        return bad_setting(f"`{where}` has no `{missing}`.", f"It takes {schema['description']}.")
    else:
        message = f"`{where}` cannot be {quoted(instance)}."
        return bad_setting(message, f"It takes {schema['description']}.")
    # A key typed above its table's header is nearest to itself, in that table.
    for table, part in schema.get("properties", {}).items():
        if unknown in part.get("properties", ()):
            return bad_setting(f"unknown key `{unknown}`.", f"Move it under [{table}].")
    if unknown == "language":
        return bad_setting(f"unknown key `{where}.{unknown}`.", "Move it above the first table.")
    nearest = get_close_matches(unknown, known, n=1, cutoff=0)[0]
    prefix = f"{where}." if where else ""
    message = f"unknown key `{prefix}{unknown}`; the nearest is `{prefix}{nearest}`."
    hint = f"The keys here are: {', '.join(known)}. A key of a later release needs a newer lts."
    return bad_setting(message, hint)


def bad_setting(message: str, hint: str) -> LtsError:
    return LtsError("config", f"{CONFIG_FILE}: {message}", hint)

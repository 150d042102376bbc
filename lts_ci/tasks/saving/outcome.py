"""What the end of a turn did, and how that is told."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lts_ci.secrets import mask
from lts_ci.tasks.reasons import Reason
from lts_ci.text import count, listed

NONE, COMMITTED, SNAPSHOT, BLOCKED = "none", "committed", "snapshot", "blocked"
_ADVICE = {
    "secret": "Take the secret out or ignore the file, or mark its line `lts: allow secret`.",
    "converted": "Git would change a binary file's line ends. Mark it `binary` in .gitattributes.",
    "replaces-folder": "A merge would delete the ignored folder of that name. Rename the file.",
    "outside-link": "A merge would put such a link in other checkouts. Ignore it, or commit it.",
}


class SecretPlace(NamedTuple):
    line: int | None  # None when the path itself is the cause
    kind: str  # reads well in "holds {kind}"


class Outcome(NamedTuple):
    action: str = NONE
    commit: str | None = None
    ref: str | None = None
    held_back: Mapping[str, str] = {}  # path: reason
    reason: Reason | None = None
    paths: Sequence[str] = ()  # what differed from HEAD, held back or not
    task: str | None = None
    committed: Sequence[str] = ()
    secrets: Mapping[str, SecretPlace] = {}  # by held-back path
    copies: Mapping[str, str] = {}  # the private copy of a held-back path
    rebuilt: Mapping[str, str] = {}  # ref: the bundle that holds what it was
    holder: str | None = None  # the leftover, new or not, that has what is still uncommitted
    handoff: str | None = None  # where it was pushed to
    handoff_error: str | None = None

    @property
    def is_blocked(self) -> bool:
        return self.action == BLOCKED

    def document(self) -> dict[str, Any]:
        why = self.reason
        reason = {
            "reason": why and str(why),
            "reason_code": why and why.code,
            "hint": why and why.hint,
        }
        held = [self._held_document(path) for path in sorted(self.held_back)]
        rebuilt = [{"ref": ref, "bundle": bundle} for ref, bundle in self.rebuilt.items()]
        return (
            {key: getattr(self, key) for key in ("action", "commit", "ref", "task", "handoff")}
            | reason
            | {"held_back": held, "rebuilt": rebuilt}
            | {"handoff_error": self.handoff_error and mask(self.handoff_error)}
        )

    def sentences(self) -> list[str]:
        """For a person; none when there is nothing to tell."""
        said = []
        if self.is_blocked and self.reason:
            said += [f"Blocked: {self.reason}.", *filter(None, [self.reason.hint])]
        if self.action == COMMITTED and self.commit:
            said.append(f"Committed {count(len(self.committed), 'file')} as {self.commit[:12]}.")
        if self.ref:
            why = f": {self.reason}" if self.reason and not self.is_blocked else ""
            said.append(f"Saved uncommitted work as {self.ref}{why}.")
        if held := [f"{path} ({self._why_held(path)})" for path in sorted(self.held_back)]:
            said.append(f"Held back, and left on disk: {listed(held)}.")
            said += [advice for why, advice in _ADVICE.items() if why in self.held_back.values()]
            if copies := [copy for path, copy in self.copies.items() if path in self.held_back]:
                said.append(f"Copied to {listed(copies, 1)}.")
        for bundle in dict.fromkeys(self.rebuilt.values()):
            said.append(
                f"Rebuilt {listed(list(self.rebuilt), 3)} without the held-back content of commits "
                f"that were rewritten. The originals are in {bundle}."
            )
        if self.handoff:
            said.append(f"Handed off to {self.handoff}.")
        if self.handoff_error:
            said.append(f"The work is saved here, but was not pushed: {self.handoff_error}")
        return list(map(mask, said))

    def _place(self, path: str) -> SecretPlace | None:
        return self.secrets.get(path) if self.held_back[path] == "secret" else None

    def _why_held(self, path: str) -> str:
        if place := self._place(path):
            return f"secret: {place.kind}" + (f", line {place.line}" if place.line else "")
        return self.held_back[path]

    def _held_document(self, path: str) -> dict[str, Any]:
        line, kind = self._place(path) or (None, None)
        copy = mask(self.copies[path]) if path in self.copies else None
        reason = self.held_back[path]
        return {"path": mask(path), "reason": reason, "line": line, "kind": kind, "copy": copy}

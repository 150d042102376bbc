"""`lts doctor`: what is set up, and whether it would really work."""

from typing import NamedTuple


class Diagnosis(NamedTuple):
    name: str
    status: str  # "ok", "note" (worth knowing, and no fault) or "fault"
    message: str
    hint: str | None = None
    unused_host: str | None = None  # it is only about a host that the repository does not use

"""A turn in a task: whose turns are open, and so whether the work may be committed."""

from lts_ci.tasks import blocks
from lts_ci.tasks.history import Point
from lts_ci.tasks.locked import LockedTask
from lts_ci.tasks.model import Ready
from lts_ci.tasks.owners import Prompt, Turn, callers_turn
from lts_ci.tasks.reasons import Reason, because
from lts_ci.tasks.saving.outcome import Outcome
from lts_ci.tasks.wrap_up import short_title, wrap_up, wrapping_up

_OTHERS_TURN = because("others-turn")


class TaskTurn:
    def __init__(self, locked: LockedTask, session: str | None = None) -> None:
        self._locked = locked
        self._log = locked.log
        self._session = session

    def begin(self, prompt: Prompt | None, turn: Turn | None = None) -> Outcome:
        locked = self._locked
        if blocks.by_damage(locked.task):
            from lts_ci.tasks.recovery import repair

            repair(locked)
        turn, prompt = turn or callers_turn(self._session), prompt or Prompt()
        mine, others = self._log.split(self._session)
        earlier = [each for each in mine if not each.is_run]
        replaced = [each for each in others if each.gives_way_to(turn, prompt)]
        goes_on = prompt.is_same_turn or others != replaced
        if earlier or others or not self._note_start(prompt):
            outcome = wrap_up(locked, _OTHERS_TURN if others else prompt.unfinished, goes_on)
            if locked.task.worktree and not (outcome.is_blocked or goes_on):
                tip = locked.seen(locked.task.worktree)
                locked.history.began(Point(tip, outcome.holder), _logged(prompt))
        else:
            outcome = Outcome(task=locked.task.id)
        opened = None if outcome.is_blocked else turn
        self._log.note(closed=earlier + replaced, opened=opened)
        locked.update_worktree(landed=None)  # the work goes on, so `recover` must not end it
        if opened and prompt.text.strip() and not locked.task.title:
            locked.save(locked.task._replace(title=short_title(prompt.text)))
        return outcome

    def end(self, closing_run: Turn | None = None) -> Outcome:
        mine, others = self._log.split(self._session)
        # `lts turn end` with no turn of its own is how a user ends a turn whose agent is gone.
        ends_any = self._session is None and not mine
        closed = [t for t in mine if not t.is_run or (closing_run and t.owner == closing_run.owner)]
        closed += [t for t in others if not t.holder() or (ends_any and not t.is_run)]
        goes_on = any(turn not in closed for turn in others)
        outcome = wrap_up(self._locked, _OTHERS_TURN if others else None, goes_on, monitor=True)
        self._log.note(closed=closed)
        return outcome

    def wait(self, reason: Reason) -> Outcome:
        """The agent has stopped, but what it started goes on writing, and so the turn goes on."""
        outcome = wrap_up(self._locked, reason, interim=True)
        self._log.note(opened=callers_turn(self._session)._replace(is_waiting=True))
        return outcome

    def abandon(self, is_waiting: bool) -> Outcome:
        """Take a snapshot. If the session's turn is open, its owner now counts as gone."""
        outcome = self.snapshot(because("session-ended"))
        for turn in self._log.turns:
            if not turn.is_run and turn.belongs_to(self._session):
                self._log.note(opened=Turn(turn.owner, [], is_waiting))
        return outcome

    def snapshot(self, reason: Reason) -> Outcome:
        """Save the work in the middle of a turn, whose end is still to be decided."""
        task = self._locked.task
        if not task.worktree or blocks.by_damage(task):
            return Outcome()
        with wrapping_up(self._locked, task.worktree, blocks.by_state(task)) as step:
            return step.save(reason)

    def _note_start(self, prompt: Prompt) -> bool:
        """Note where the turn starts. False if the task is not plainly ready for one."""
        locked, tree = self._locked, self._locked.task.worktree
        if not isinstance(locked.task.state, Ready) or not tree or blocks.by_damage(locked.task):
            return False
        with wrapping_up(locked, tree) as step:
            if step.block or not (tip := step.position.tip):
                return False
            text = _logged(prompt)  # while git scans
            locked.history.began(step.point(tip), text)
        self._log.note(seen=tip)
        return True


def _logged(prompt: Prompt) -> str | None:
    return (prompt.text and short_title(prompt.text, 200)) or None

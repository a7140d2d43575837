"""The rules of replay: which of the journal's steps a run may use, and which it must take again.

Until a run has passed the last reply in the thread, every step stands as journalled and none may be added. From there
on, a step stands only if the same data goes into it.
"""

from collections import deque
from collections.abc import Sequence

from engine.record import events as ev
from engine.record.speakers import Failure
from engine.record.state import Debate
from engine.replay.stage import DebateCancelled, DebateFailed


class Playback:
    def __init__(self, debate: Debate, thread: Sequence[ev.Shown]) -> None:
        self._debate, self._ahead = debate, deque(thread)

    @property
    def behind_thread(self) -> bool:
        return bool(self._ahead)

    def step(self, step: str, fingerprint: str) -> ev.StepTaken | None:
        """Returns the journalled step, if it may still be used."""
        taken = self._debate.steps.get(step)
        return taken if taken and self._stands(taken, fingerprint) else None

    def reading(self, step: str, fingerprint: str) -> ev.SourcesRead | None:
        read = next((each for each in reversed(self._debate.all(ev.SourcesRead)) if each.step == step), None)
        return read if read and self._stands(read, fingerprint) else None

    def built_on(self, taken: ev.StepTaken) -> bool:
        """Whether anything that stands came after this step."""
        standing = {step.key for step in self._debate.steps.values()}
        later = self._debate.after(taken)
        return any(isinstance(each, ev.Shown | ev.PersonAsked) or each.key in standing for each in later)

    def require_free(self) -> None:
        """Raises unless this run may do something new."""
        if self._debate.phase == "cancelled":
            raise DebateCancelled
        if self._ahead:
            raise diverged()

    def pass_reply(self, reply: ev.Shown) -> ev.Shown:
        """Returns the thread's next reply, and raises if that is not this one."""
        posted = self._ahead.popleft()
        if _substance(posted) != _substance(reply):
            raise diverged()
        return posted

    def _stands(self, event: ev.StepTaken | ev.SourcesRead, fingerprint: str) -> bool:
        return self.behind_thread or event.fingerprint == fingerprint


def diverged() -> DebateFailed:
    return DebateFailed(Failure(kind="diverged"))


def _substance(reply: ev.Shown) -> object:
    """Returns who said what. Marks are left out, since a later release may check the same words better."""
    said = [(each.speaker, each.headline, [(claim.id, claim.text) for claim in each.claims]) for each in reply.speeches]
    return reply.step, said

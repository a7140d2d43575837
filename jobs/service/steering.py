"""What people do to a debate once it is open, voting aside."""

from collections.abc import Sequence

from engine.modes import find_mode
from engine.record import events as ev
from engine.record.options import MOST_SPEAKERS
from engine.record.state import Debate, answer_key
from engine.text.plain import clip
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage.store import WrongPhase

LONGEST_ANSWER = 40_000


class Steering:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def question_for(self, actor: Actor, debate: Debate, key: str) -> ev.PersonAsked:
        asked = next((each for each in debate.awaited if each.key == key), None)
        if asked is None:
            raise Refusal("refusal.answered")
        if actor.person.id != asked.who.id and not actor.operator:
            raise Refusal("refusal.not_your_turn", name=str(asked.who))
        return asked

    async def answer(self, actor: Actor, debate: Debate, key: str, values: Sequence[str]) -> None:
        """No values skip the turn."""
        asked = self.question_for(actor, debate, key)
        most = 1 if asked.form == "choice" else MOST_SPEAKERS
        if asked.form == "text":
            values = [rules.checked_text(value, LONGEST_ANSWER) for value in values[:1]]
        elif len(values) > most or not set(values) <= set(asked.options):
            raise Refusal("refusal.choice", choices=", ".join(asked.options))
        answer = ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=list(values))
        await self._runtime.append(debate, answer)
        if debate.answer_to(asked) != answer:
            raise Refusal("refusal.answered")

    async def cancel(self, actor: Actor, debate: Debate) -> None:
        await self._as_owner(actor, debate, ev.Cancelled(by=actor.person))

    async def hasten(self, actor: Actor, debate: Debate) -> None:
        """Ends the wait for context."""
        await self._as_owner(actor, debate, ev.Hastened(key="hastened"))

    async def wrap_up(self, actor: Actor, debate: Debate) -> None:
        if not debate.mode or not find_mode(debate.mode).open_ended:
            raise Refusal("refusal.not_a_table")
        await self._as_owner(actor, debate, ev.WrapUpAsked(key="wrap-up"))

    async def retry(self, debate: Debate, chair: str = "") -> None:
        """`chair` names a model to moderate and judge from here on."""
        models = {ref.name: ref for ref in self._runtime.lineup(debate.opened).models}
        if chair and chair not in models:
            raise Refusal("refusal.unknown_speaker", name=clip(chair, 60), speakers=", ".join(models))
        await self._runtime.append(debate, ev.Retried(chair=models.get(chair)))

    async def go_on(self, actor: Actor, debate: Debate) -> None:
        """Without the sides that could not be heard."""
        if debate.failed and not debate.failed.absent:
            raise Refusal("refusal.nobody_absent")
        await self._as_owner(actor, debate, ev.Retried(without_absent=True))

    async def follow(self, actor: Actor, debate: Debate) -> None:
        await self._runtime.append(debate, ev.Followed(key=f"follow:{actor.person.id}", by=actor.person))

    async def ask_follow_up(self, actor: Actor, debate: Debate, text: str) -> None:
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        rules.require_room_for_a_follow_up(debate)
        asked = ev.FollowUpAsked(by=actor.person, text=rules.checked_text(text))
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.append(debate, asked)

    async def reaffirm(self, actor: Actor, debate: Debate) -> None:
        await self._runtime.append(debate, ev.Reaffirmed(key=f"holds:{actor.person.id}", by=actor.person))

    async def _as_owner(self, actor: Actor, debate: Debate, event: ev.Event) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        await self._runtime.append(debate, event)

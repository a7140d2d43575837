"""The asker's own corrections: of the question before the start, and of the brief after it."""

import re
from itertools import zip_longest

from engine import clock
from engine.new_debate import open_debate
from engine.record import events as ev
from engine.record.state import Debate
from engine.steps.options import MOST_SIDES, distinct
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.listening import LONGEST_OPTION, Confirmation, Listening
from jobs.storage.store import MovedOn


class Correcting:
    def __init__(self, runtime: Runtime, listening: Listening) -> None:
        self._runtime = runtime
        self._listening = listening

    def require_may_correct(self, actor: Actor, debate: Debate) -> None:
        if actor.person.id != debate.opened.asker.id:
            raise Refusal("refusal.not_asker", name=str(debate.opened.asker))
        if debate.phase not in ("running", "failed", "voting") or debate.brief is None:
            raise Refusal(f"phase.{debate.phase}")

    async def correct_brief(
        self, actor: Actor, debate: Debate, options: str, assumptions: str, changes_seen: int
    ) -> Confirmation:
        """Takes both lists as they should stand, a line each. An assumption that was rewritten becomes a fact."""
        self.require_may_correct(actor, debate)
        assert debate.brief
        if any(change.kind == "option" or change.old for change in debate.brief.changes[changes_seen:]):
            raise Refusal("refusal.stale_brief")
        if not (wanted := _options_in(options)):
            raise Refusal("refusal.option_count", most=MOST_SIDES)
        pairs: dict[ev.ContextKind, list[tuple[str, str]]] = {
            "option": _differences(debate.brief.choices, wanted),
            "fact": _differences(debate.brief.assumptions, _lines(assumptions)),
        }
        said = [
            ev.PersonSpoke(by=actor.person, kind=kind, text=new, replaces=old)
            for kind, changed in pairs.items()
            for old, new in changed
        ]
        if not said:
            raise Refusal("refusal.unchanged")
        await self._listening.add(debate, said)
        return "told.weighing" if debate.verdict else "told.context"

    def require_may_reword(self, actor: Actor, debate: Debate) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        waiting = debate.phase == "running" and not debate.steps and clock.now() < debate.start_at
        if debate.phase != "open" and not waiting:
            raise Refusal(f"phase.{debate.phase}")

    async def reword(self, actor: Actor, debate: Debate, question: str, options: str) -> None:
        """With no options named, the moderator finds them."""
        self.require_may_reword(actor, debate)
        choices, old = _options_in(options), debate.opened
        if len(choices) == 1 or len(choices) > MOST_SIDES:
            raise Refusal("refusal.option_count", most=MOST_SIDES)
        new = open_debate(question, debate.options).opened
        links = list(dict.fromkeys([*(url for url in old.links if url not in old.question), *new.links]))
        reworded = ev.Reworded(
            by=actor.person, question=new.question, language=new.language, choices=choices, links=links
        )
        try:
            await self._runtime.append(debate, reworded, at_length=len(debate.events))
        except MovedOn:  # it may have started meanwhile
            await self.reword(actor, debate, question, options)


def _lines(typed: str) -> list[str]:
    lines = rules.checked_text(typed, optional=True).splitlines()
    return [text for line in lines if (text := re.sub(r"^\s*([-*•]|\d[.)])\s+", "", line).strip())]


def _options_in(typed: str) -> list[str]:
    return distinct(rules.checked_text(line, LONGEST_OPTION) for line in _lines(typed))


def _differences(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    gone, added = [each for each in old if each not in new], [each for each in new if each not in old]
    return list(zip_longest(gone, added, fillvalue=""))

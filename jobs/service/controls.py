"""The controls of a debate: taking a turn, rewording, cancelling, retrying, reopening and following it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine import clock
from engine.modes import find_mode
from engine.new_debate import open_debate
from engine.record import events as ev
from engine.record.action_plans import fact_key
from engine.record.decision import decision, failed_premises
from engine.record.erasure import Erasure
from engine.record.options import MOST_SPEAKERS, Options, Person
from engine.record.sources import Materials, with_texts
from engine.record.state import Debate, answer_key, as_last_edited
from engine.steps.options import MOST_SIDES
from engine.text.plain import clip
from engine.text.words import Refusal, Words
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.channels import require_allowed
from jobs.service.debates import Debates
from jobs.storage import keys
from jobs.storage.private_answers import AnswerStore
from jobs.storage.store import MovedOn, WrongPhase
from jobs.storage.workspaces import is_muted, set_muted
from jobs.worker import erasure

LONGEST_ANSWER = 40_000


class Controls:
    def __init__(self, runtime: Runtime, debates: Debates) -> None:
        self._debates = debates
        self._runtime = runtime

    def question_for(self, actor: Actor, debate: Debate, key: str) -> ev.PersonAsked:
        """Returns the open question with this key, if it is the actor's to answer."""
        asked = next((each for each in debate.awaited if each.key == key), None)
        if asked is None:
            raise Refusal("refusal.answered")
        if actor.person.id != asked.who.id and not actor.operator:
            raise Refusal("refusal.not_your_turn", name=str(asked.who))
        return asked

    async def answer(self, actor: Actor, debate: Debate, key: str, values: Sequence[str]) -> None:
        """Records a person's answer to a question that the debate waits on. No values skip the turn."""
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

    def require_may_reword(self, actor: Actor, debate: Debate) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        waiting = debate.phase == "running" and not debate.steps and clock.now() < debate.start_at
        if debate.phase != "open" and not waiting:
            raise Refusal(f"phase.{debate.phase}")

    async def reword(self, actor: Actor, debate: Debate, question: str, options: str) -> None:
        """Changes the question and its options before the debate starts.

        If no options are named, the moderator finds them.
        """
        self.require_may_reword(actor, debate)
        choices = rules.checked_choices(options)
        old = debate.opened
        if len(choices) == 1 or len(choices) > MOST_SIDES:
            raise Refusal("refusal.option_count", most=MOST_SIDES)
        new = open_debate(question, debate.options).opened
        if old.untitled and new.question == debate.question:  # it stays the model's, which an erasure can reach
            new = old
        links = list(dict.fromkeys([*(url for url in old.links if url not in old.question), *new.links]))
        reworded = ev.Reworded(
            by=actor.person, question=new.question, language=new.language, choices=choices, links=links
        )
        try:
            await self._runtime.append(debate, reworded, at_length=len(debate.events))
        except MovedOn:  # it may have started meanwhile
            await self.reword(actor, debate, question, options)

    async def cancel(self, actor: Actor, debate: Debate) -> None:
        await self._as_owner(actor, debate, ev.Cancelled(by=actor.person))

    async def allow_history(self, actor: Actor, debate: Debate) -> None:
        """Lets a debate that has not started search earlier messages."""
        await self._as_owner(actor, debate, ev.HistoryAllowed(key="history"))

    async def hasten(self, actor: Actor, debate: Debate) -> None:
        """Ends the wait for context, so that the debate starts now."""
        await self._as_owner(actor, debate, ev.Hastened(key="hastened"))

    async def wrap_up(self, actor: Actor, debate: Debate) -> None:
        """Ends a roundtable early, with a synthesis of what was said."""
        if not debate.mode or not find_mode(debate.mode).open_ended:
            raise Refusal("refusal.not_a_table")
        await self._as_owner(actor, debate, ev.WrapUpAsked(key="wrap-up"))

    async def retry(self, debate: Debate, chair: str = "") -> None:
        """Runs a failed debate on from where it stopped. `chair` names another model to moderate and judge."""
        models = {ref.name: ref for ref in self._runtime.lineup(debate.opened).models}
        if chair and chair not in models:
            raise Refusal("refusal.unknown_speaker", name=clip(chair, 60), speakers=", ".join(models))
        await self._runtime.append(debate, ev.Retried(chair=models.get(chair)))

    async def go_on(self, actor: Actor, debate: Debate) -> None:
        """Runs a failed debate on without the sides that could not be heard."""
        if debate.failed and not debate.failed.absent:
            raise Refusal("refusal.nobody_absent")
        await self._as_owner(actor, debate, ev.Retried(without_absent=True))

    async def reopen(
        self, actor: Actor, debate: Debate, fact: str, *, attended: bool = True, ask: Sequence[Person] = ()
    ) -> Debate:
        """Opens a new debate on an ended one's question and material, with what the team has added since.

        It asks nobody in private but those in `ask`.
        """
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        options = debate.options.model_copy(update={"mode": None, "wait": 0, "rounds": None, "ask": list(ask)})
        options.choices = await self._askers_choices(debate)
        (options.model_extra or {}).pop("argue", None)
        return await self._successor(actor, debate, options, rules.checked_text(fact, optional=True), attended)

    async def reopen_on_premise(self, actor: Actor, debate: Debate, premise_id: str) -> Debate:
        """Starts the debate again in its mode, with the fact that a premise has failed. Repeats get the same debate."""
        decided = decision(await self._debates.readers_of(actor, debate).view_of(debate))
        broken = decided.broken if decided else {}
        premise = next((each for each in broken if each.id == premise_id), None)
        if premise is None:
            raise Refusal("refusal.no_premise")
        check = broken[premise]
        child = await self.reopen(replace(actor, request=fact_key(check)), debate, "")
        if child.phase == "open":
            text = Words(debate.language)("decision.failed_fact", condition=premise.text)
            await self._runtime.append(child, ev.PersonSpoke(key=fact_key(check), by=check.by, text=text))
            parent = await self._runtime.store.find(debate.workspace, debate.id)
            if not parent or failed_premises(parent).get(fact_key(check)) != premise.text:  # erased meanwhile
                await erasure.erase(self._runtime, child, Erasure(said=[fact_key(check)]))
                return child
            with suppress(Refusal):  # the mode is no longer allowed here, and its message offers the others
                await self._debates.start(child, debate.mode)
        return child

    async def deepen(self, actor: Actor, debate: Debate) -> Debate:
        """Opens the full debate after a quick one. Repeated requests get the same debate."""
        return await self.reopen(replace(actor, request=f"deepen:{debate.id}"), debate, "")

    async def argue_out(
        self, actor: Actor, debate: Debate, queue: str = keys.RUN_QUEUE, *, attended: bool = True
    ) -> Debate:
        """Starts a debate in the same mode between the verdict's choice and its runner-up, with all the rounds.

        Repeated requests get the same debate.
        """
        if debate.phase not in ev.ENDED:
            raise WrongPhase(debate)
        if not debate.rivals:
            raise Refusal("refusal.no_runner_up")
        require_allowed(await self._debates.settings_for(actor, debate), debate.plan.mode)
        changes = {"mode": None, "wait": 0, "rounds": None, "choices": debate.rivals, "argue": True}
        options = debate.options.model_copy(update=changes)
        once = replace(actor, request=f"argue:{debate.id}")
        child = await self._successor(once, debate, options, "", attended, argues_out=True)
        with suppress(WrongPhase):
            await self._debates.start(child, debate.mode, queue)
        return child

    async def _askers_choices(self, debate: Debate) -> list[str]:
        """Returns the options that a person fixed, and not the two that Argue it out put in their place."""
        if not debate.opened.argues_out:
            return debate.options.choices
        parent_id = debate.opened.parent
        parent = await self._runtime.store.find(debate.workspace, parent_id) if parent_id else None
        return await self._askers_choices(parent) if parent else []

    async def start_again(
        self, actor: Actor, debate: Debate, queue: str = keys.RUN_QUEUE, *, attended: bool = True
    ) -> Debate:
        """Starts a failed debate anew, in the same mode. Repeated requests get the same debate."""
        if not debate.failed:
            raise WrongPhase(debate)
        require_allowed(await self._debates.settings_for(actor, debate), debate.plan.mode)
        options = debate.options.model_copy(update={"mode": None, "wait": 0})  # it starts once it has the additions
        once = replace(actor, request=f"again:{debate.id}")
        child = await self._successor(once, debate, options, "", attended, argues_out=debate.opened.argues_out)
        with suppress(WrongPhase):
            await self._debates.start(child, debate.mode, queue)
        return child

    async def _successor(
        self, actor: Actor, debate: Debate, options: Options, fact: str, attended: bool, *, argues_out: bool = False
    ) -> Debate:
        """Opens a debate in the same place as `debate`, and carries over its material and the team's input."""
        runtime = self._runtime
        old = debate.opened
        here = replace(actor, channel=old.channel, thread=old.thread, private_thread=old.private_thread)
        sources = with_texts(old.materials, await runtime.store.texts(debate, old.materials))
        sources = [replace(each, by=each.by or [old.asker.id]) for each in sources]
        new = self._debates.prepare(here, old.question, options, Materials(sources, old.links), attended=attended)
        if old.untitled:
            new.opened.untitled = True
            new = replace(new, argument=debate.last(ev.ArgumentRead))
        new.opened.parent = debate.id
        new.opened.argues_out = argues_out
        if argues_out:  # it is still the first asker's decision, whoever wants it argued
            new.opened.asker = old.asker
            new.opened.by_a_guest = old.by_a_guest
        new.opened.first_asked = old.first_asked or old.at
        new.opened.parent_url = await runtime.link(debate)

        child = await self._debates.open(here, new)
        carried = debate.additions if debate.verdict else as_last_edited(debate.spoken)
        carried = [each for each in carried if not each.withdrawn]
        writers = await AnswerStore(runtime.connection, debate).writers()
        theirs = {each.key: writers[each.key] for each in carried if each.key in writers}
        await AnswerStore(runtime.connection, child).note_writers(theirs)
        for spoke in carried:
            texts = await runtime.store.texts(debate, spoke.sources)
            copy = spoke.model_copy(update={"claim": "", "asked": "", "addressed": False})
            await runtime.append(child, copy, beside=texts)
        await self._erase_what_was_withdrawn(child, debate.id, {each.key for each in carried})
        if fact:
            # The key names the child, because the facts of earlier reopenings come along with theirs.
            await runtime.append(child, ev.PersonSpoke(key=f"fact:{child.id}", by=actor.person, text=fact))
        url = await runtime.link(child)
        await runtime.append(debate, ev.Reopened(key=f"reopened:{child.id}", by=actor.person, child=child.id, url=url))
        return child

    async def _erase_what_was_withdrawn(self, child: Debate, parent_id: str, carried: set[str]) -> None:
        """Erases from the child any words that were withdrawn from the parent while they were being carried over."""
        parent = await self._runtime.store.find(child.workspace, parent_id)
        standing = {each.key for each in parent.spoken if not each.withdrawn} if parent else set()
        if gone := sorted(carried - standing):
            await erasure.erase(self._runtime, child, Erasure(said=gone))

    async def follow(self, actor: Actor, debate: Debate) -> None:
        """Signs the actor up for direct messages about the debate."""
        await self._runtime.append(debate, ev.Followed(key=f"follow:{actor.person.id}", by=actor.person))

    async def is_muted(self, actor: Actor) -> bool:
        """Whether the actor has turned direct messages off."""
        return await is_muted(self._runtime.connection, actor.workspace, actor.person.id)

    async def set_direct_messages(self, actor: Actor, workspace: str, *, wanted: bool) -> None:
        """Turns the actor's direct messages from a workspace on or off.

        The workspace is passed in, because a click in a direct message need not come from it.
        """
        if keys.platform_of(workspace) != keys.platform_of(actor.workspace):
            raise Refusal("refusal.old_button")
        await set_muted(self._runtime.connection, workspace, actor.person.id, muted=not wanted)

    async def _as_owner(self, actor: Actor, debate: Debate, event: ev.Event) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)
        await self._runtime.append(debate, event)

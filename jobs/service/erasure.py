"""Deletes debates, and withdraws what a person said in one."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass

from engine.record import events as ev
from engine.record.contributions import Contribution, contributions, keys_of_reply, words_in
from engine.record.erasure.reach import Erasure, reached_by
from engine.record.options import DAY, Person
from engine.record.sources import keys_of
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.history import Shared
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.debates import Debates
from jobs.storage.journal_lines import Unreadable
from jobs.storage.private_answers import AnswerStore
from jobs.worker import erasure
from jobs.worker.past_decisions import find_readable

LONGEST_COMPARED = 20_000  # characters of a file, for words that an option may be named after


@dataclass(frozen=True)
class Withdrawn:
    """What a withdrawal did, for telling the person."""

    is_a_reply: bool  # which still stands in the thread, unless its writer has deleted it
    was_read: bool  # by a model that went on to write
    debates: list[Debate]  # those that it was taken out of, as they now stand


class Erasures:
    def __init__(self, runtime: Runtime, debates: Debates) -> None:
        self._runtime = runtime
        self._debates = debates

    async def find_deletable(self, actor: Actor, typed_id: str) -> Debate | Unreadable:
        """Finds the debate with a typed id, if the actor may see and delete it. It may be an unreadable one."""
        return await self._deletable(actor, typed_id.strip().lower(), self._debates.find(actor, typed_id))

    async def count_drawing_on(self, actor: Actor, debate_id: str) -> int:
        """Counts the other debates that drew on this one, and would lose what their models wrote after that."""
        await self._runtime.store.upgrade(actor.workspace)
        origin = f"debate:{debate_id}"
        count = 0
        for entry in await self._runtime.indexes.drawing_on(actor.workspace, origin):
            other = await find_readable(self._runtime, actor.workspace, entry.debate)
            count += bool(other and (other.opened.parent == debate_id or reached_by(other, Erasure(origins=[origin]))))
        return count

    async def delete(self, actor: Actor, debate_id: str) -> list[Debate]:
        """Deletes a debate that `find_deletable` gave, and returns the other debates that it was taken out of."""
        await self._deletable(actor, debate_id, self._runtime.store.load(actor.workspace, debate_id))
        return list((await erasure.delete(self._runtime, actor.workspace, debate_id)).values())

    async def _deletable(self, actor: Actor, debate_id: str, reading: Awaitable[Debate]) -> Debate | Unreadable:
        policy = self._runtime.policy
        try:
            debate = await reading
        except Unreadable as unreadable:
            if unreadable.asker:
                rules.require_owner(policy, actor, unreadable.asker)
            else:
                rules.require_admin(policy, actor)
            return unreadable
        except Refusal:
            if actor.operator and await self._runtime.indexes.entry_of(actor.workspace, debate_id):
                return Unreadable(debate_id)  # it is listed, and its journal is lost
            raise
        rules.require_owner(policy, actor, debate.opened.asker)
        return debate

    async def said_by(self, actor: Actor, debate: Debate) -> list[Contribution]:
        """Lists everything that the actor can withdraw from the debate, oldest first."""
        conversations = [source for source in debate.brought if source.messages]
        writers = await AnswerStore(self._runtime.connection, debate).writers()
        unnamed = [answer for answer, writer in writers.items() if writer == actor.person.id]
        return contributions(debate, actor.person, await self._runtime.store.texts(debate, conversations), unnamed)

    async def note_ignored(self, actor: Actor, debate: Debate) -> None:
        """Notes that the actor wrote a message that the debate does not hold.

        Otherwise "take back what I just wrote" would withdraw an earlier one.
        """
        await self.last_said(actor, debate)

    async def last_said(self, actor: Actor, debate: Debate) -> Contribution | None:
        """Returns the actor's last contribution, once only.

        None if they may have written or withdrawn anything since.
        """
        said = await self.said_by(actor, debate)
        event = debate.find(ev.Event, said[-1].keys[-1]) if said else None
        if event is None or debate.since(event, ev.Erased):
            return None
        mark = f"last:{debate.id}:{event.key}"
        return said[-1] if await self._runtime.workspaces.first_sight(actor.workspace, mark, 90 * DAY) else None

    async def withdraw(self, actor: Actor, debate: Debate, key: str) -> Withdrawn:
        """Erases one of the actor's contributions. `key` is that of any of its events."""
        said = next((each for each in await self.said_by(actor, debate) if key in each.keys), None)
        if said is None:
            raise Refusal("refusal.withdrawn_already")
        was_read = bool(reached_by(debate, Erasure(said=said.keys)))
        changed = await self._erase(debate, said.keys, said.text)
        for each in changed:
            await AnswerStore(self._runtime.connection, each).forget_writer(key)
        return Withdrawn(bool(said.message), was_read, changed)

    async def withdraw_reply(self, debate: Debate, message: str) -> tuple[Person, Withdrawn] | None:
        """Erases a thread reply that was deleted or made an aside.

        Returns its writer and what was done, or None if no debate in the thread held it.
        """
        for held in await self._sharing_the_thread(debate):
            if keys := keys_of_reply(held, message):
                last = held.find(ev.Event, keys[-1])
                assert isinstance(last, ev.PersonSpoke | ev.FollowUpAsked)
                was_read = bool(reached_by(held, Erasure(said=keys)))
                return last.by, Withdrawn(False, was_read, await self._erase(held, keys))
        return None

    async def note_change(self, workspace: str, channel: str, message: str) -> None:
        """Tells the workers that remember a channel's history to read one of its messages again."""
        await Shared(self._runtime.connection, workspace).note_change(channel, message)

    async def withdraw_found(self, workspace: str, channel: str, message: str) -> None:
        """Erases a message that was deleted or made an aside from the debates whose searches found it.

        Without a `message`, it erases all those of the channel.
        """
        key = f"{channel}/{message}" if message else channel
        origin = f"message:{key}"
        await Shared(self._runtime.connection, workspace).note_withdrawn(origin)
        for entry in await self._runtime.indexes.drawing_on(workspace, origin):
            if debate := await find_readable(self._runtime, workspace, entry.debate):
                terms = erasure.terms_in(*(ran.result.text_of(key) for ran in debate.all(ev.ToolRan)))
                await erasure.erase(self._runtime, debate, Erasure(origins=[origin], gone=True, terms=terms))

    async def note_post(self, debates: Sequence[Debate], channel: str, message: str) -> None:
        """Records a message in which a front end showed these debates, so that an erasure takes it down too."""
        for debate in debates:
            await erasure.note_post(self._runtime, debate, channel, message)

    async def _sharing_the_thread(self, debate: Debate) -> list[Debate]:
        """Lists the debates that are held in the same thread as this one, itself included."""
        opened = debate.opened
        if not opened.thread:
            return [debate]
        return await self._debates.all_in_thread(opened.workspace, opened.channel, opened.thread)

    async def _erase(self, debate: Debate, keys: list[str], text: str = "") -> list[Debate]:
        """Erases these events from the debate, and from the debates that they were carried over from."""
        events = [event for event in debate.events if event.key in keys]
        files = [source for spoke in debate.spoken if spoke.key in keys for source in spoke.sources]
        files += [source for source in debate.opened.materials if source.key in keys]
        texts = await self._runtime.store.texts(debate, files)
        terms = erasure.terms_in(text, *map(words_in, events), *(each[:LONGEST_COMPARED] for each in texts.values()))
        changed: dict[str, Debate] = {}
        holder: Debate | None = debate
        while holder:
            own = _keys_in(holder, events) + [key for key in keys_of(holder.brought) if key in keys]
            if not own:
                break
            changed |= await erasure.erase(self._runtime, holder, Erasure(said=own, terms=terms))
            parent = holder.opened.parent
            holder = await find_readable(self._runtime, debate.workspace, parent) if parent else None
        return list(changed.values())


def _keys_in(debate: Debate, events: list[ev.Event]) -> list[str]:
    """The keys of these events in this debate.

    A reply counts with all its edits, though only the last is carried over.
    """
    found = [event.key for event in events if debate.find(type(event), event.key)]
    for message in {event.message for event in events if isinstance(event, ev.PersonSpoke) and event.message}:
        found += keys_of_reply(debate, message)
    return list(dict.fromkeys(found))

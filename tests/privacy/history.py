"""A team that does things at random, and plants a new word in everything that it says."""

import asyncio
import re
from dataclasses import dataclass, field

from jobs.storage import keys
from tests.privacy.parrot import planted_in
from tests.privacy.witness import EVERYWHERE, Room, Witness
from tests.standins.chat import id_of
from tests.standins.loopback import until

MEMBERS = ("ana", "bo", "cy")


@dataclass
class Asked:
    id: str
    card: object
    room: Room
    question: str  # its planted word, which a debate that reopens it asks again
    words: set = field(default_factory=set)  # all else that was planted in it


class History:
    """Each public method is a move. One that does not fit the moment returns False."""

    def __init__(self, team, models, redis, draws):
        self.team, self.models, self.redis, self.draws = team, models, redis, draws
        self.slack = team.platform.name == "slack"
        self.witness = Witness(team, models, [*MEMBERS, "boss", "guest"])
        self.debates, self.said, self.facts, self.chatted = [], [], [], []
        self.held = None

    async def begin(self):
        for private in (False, False, True):
            members = {"ana", "bo", "boss"}
            room = Room(await self.team.new_channel(sorted(members) if private else None), members, private)
            self.witness.rooms[room.id] = room

    async def ask(self):
        room, topic = self._room(), str(len(self.witness.rooms_by_topic))
        self.witness.rooms_by_topic[topic] = room
        word, voters = self.witness.plant(room), f"{self.team.at('bo')} {self.team.at('cy')}"
        question = f"REST or GraphQL for partner billing, topic{topic} {word}?"
        card = await self.team.ask("ana", question, room.id, voters=voters, quorum=1, history=True)
        self.debates.append(Asked(id_of(card), card, room, word))
        if self.draws.random() < 0.6:
            await self.team.click("ana", card, "Quick answer")

    async def start(self):
        if not (debate := await self._pick("open")):
            return False
        if self.held is None and self.draws.random() < 0.5:
            self.held = self.models.hold(lambda call: call.asks_for("unresolved"))  # the judge
        await self.team.click("ana", debate.card, "Quick answer")

    async def go_on(self):
        if self.held is None:
            return False
        self.held.gate.set()
        self.held = None

    async def reply(self):
        if not (debate := await self._pick("open", "running", "voting")):
            return False
        person, word = self._person(debate.room), self._plant(debate)
        text = self.draws.choice([f"We depend on {word}.", f"We depend on {word}.", f"lol {word}"])
        self.said.append((debate, person, word, await self.team.tell(person, debate.card, text)))

    async def chat(self):
        """Someone writes in a channel, where a search of the history finds it."""
        room = self._room()
        word = self.witness.plant(room)
        message, _ = await self.team.say(self._person(room), f"The quota is {word}.", channel=room.id)
        self.chatted.append((word, message))

    async def unchat(self):
        if not self.chatted:
            return False
        word, message = self.chatted.pop(self.draws.randrange(len(self.chatted)))
        await self.team.take_back(message)

        async def is_lost():
            return word not in str([(await self.stored(each)).events for each in self.debates])

        await until(is_lost)
        self.witness.check()
        self.witness.erased.add(word)

    async def add_context(self):
        if not (debate := await self._pick("open", "running", "voting")):
            return False
        person, word = self._person(debate.room), self._plant(debate)
        await (await self.team.fill(person, debate.card, "Add context", text=f"Mind {word}.")).told("Added")
        self.said.append((debate, person, word, None))

    async def vote(self):
        if not (debate := await self._pick("voting")):
            return False
        word, choice = self._plant(debate), self.draws.choice(["REST", "GraphQL"])
        voted = await self.team.fill(
            "bo", await self.team.ballot(debate.card), "Vote with a comment", choice=choice, reason=f"For {word}."
        )
        await voted.told("Your vote")
        self.said.append((debate, "bo", word, None))
        await until(self.is_quiet)  # if a guest has come, weighing the comment has the debate written again
        if self.draws.random() < 0.8 and (await self.stored(debate)).phase == "voting":
            await self.team.close_vote("ana", debate.card)

    async def follow_up(self):
        if not (debate := await self._pick("voting", "decided")):
            return False
        verdict, word = await self.team.sees(debate.card, "Verdict"), self._plant(debate)
        await (await self.team.fill("ana", verdict, "Ask a follow-up", text=f"And {word}?")).told("will come")
        self.said.append((debate, "ana", word, None))

    async def debate_again(self):
        if not (debate := await self._pick("voting", "decided")):
            return False
        before, verdict = self.team.cards(debate.room.id), await self.team.sees(debate.card, "Verdict")
        word = self.witness.plant(debate.room)
        await (await self.team.fill("ana", verdict, "Debate again", text=f"Now {word}.")).told("Pick a mode")
        (card,) = await until(lambda: [each for each in self.team.cards(debate.room.id) if each not in before])
        self.debates.append(again := Asked(id_of(card), card, debate.room, debate.question, {word}))
        self.said.append((again, "ana", word, None))
        await self.team.click("ana", card, "Quick answer")

    async def keep_a_fact(self):
        room = self._room()
        everywhere = (not self.facts or self.draws.random() < 0.5) and "guest" not in room.members
        word = self.witness.plant(EVERYWHERE if everywhere else room)
        shown = await (await self.team.moot("boss", "context", channel=room.id)).told("Standing facts")
        place = "The whole workspace" if everywhere else "This channel"
        await (await self.team.fill("boss", shown, "Add a fact", text=f"{word} is ours.", place=place)).told(word)
        self.facts.append((room, word))

    async def erase_a_fact(self):
        if not (facts := [each for each in self.facts if "guest" not in each[0].members]):
            return False
        self.facts.remove(fact := self.draws.choice(facts))
        shown = await (await self.team.moot("boss", "context", channel=fact[0].id)).told(fact[1])
        self.witness.check()
        choosing = await self.team.click("boss", shown, fact[1])
        await (await self.team.submit(choosing, place="Erase it")).told("Standing facts")
        self.witness.erased.add(fact[1])

    async def withdraw(self):
        if not (said := [each for each in self.said if each[0] in self.debates and each[0].room.is_read_by(each[1])]):
            return False
        self.said.remove(chosen := self.draws.choice(said))
        debate, person, word, reply = chosen
        if reply:
            await self.team.take_back(reply)
            await until(lambda: self._has_lost(debate, word))
        else:
            listed = await (await self.team.moot(person, "withdraw", debate.id, debate.room.id)).told(word)
            self.witness.check()
            number = re.search(rf"(\d+)\\?\. [^\n]*{word}", listed.text)[1]
            await (await self.team.click(person, listed, f"Erase {number}")).told("Erased")
        self.witness.erased.add(word)

    async def delete(self):
        if not self.debates:
            return False
        self.debates.remove(debate := self.draws.choice(self.debates))
        asked = await (await self.team.moot("boss", "delete", debate.id, debate.room.id)).told("Delete")
        self.witness.check()
        await (await self.team.click("boss", asked, "Delete for good")).told("Deleted")
        self.witness.erased |= debate.words | ({debate.question} - {each.question for each in self.debates})

    async def join(self):
        """On Slack a guest may come, which is what sharing a channel does too."""
        waiting = await self._pick("open", "running")
        room = waiting.room if waiting else self._room()
        person = "guest" if self.slack and self.draws.random() < 0.8 else "cy"
        room.members.add(person)
        await self.team.let_in(person, room.id)
        if person == "guest":
            self.team.platform.channels[room.id].shared = self.draws.random() < 0.5
        await asyncio.sleep(1.1)  # prompts that leave together share one answer of the platform's

    async def leave(self):
        if not (inside := [(room, each) for room in self._rooms for each in ("cy", "guest") if each in room.members]):
            return False
        room, person = self.draws.choice(inside)
        room.members.remove(person)
        await self.team.shut_out(person, room.id)
        if person == "guest":
            self.team.platform.channels[room.id].shared = False

    async def make_private(self):
        if len(public := [room for room in self._rooms if not room.private]) < 2:
            return False
        room = self.draws.choice(public)
        room.private = True
        await self.team.make_private(room.id, sorted(room.members))
        await asyncio.sleep(1.1)

    async def read(self):
        """Someone opens the details and an export, and searches the record."""
        if not (debate := await self._pick("voting", "decided")):
            return False
        person = "guest" if "guest" in debate.room.members else self._person(debate.room)
        verdict = await self.team.sees(debate.card, "Verdict")
        await (await self.team.click(person, await self.team.details(person, verdict), "Evidence")).told()
        exporting = await self.team.click(person, verdict, self.draws.choice(["Report", "Data", "Decision record"]))
        text = (await exporting.file())[1].decode()
        self.witness.require(planted_in(text), self.witness.room_may_see, debate.room, text)
        room = self.draws.choice([each for each in self._rooms if each.is_read_by(person)])
        await (await self.team.moot(person, "search", "partner billing", room.id)).told()
        await self.team.say(person, f"{self.team.at('moot')} what did we decide about billing?", channel=room.id)

    @property
    def _rooms(self):
        return list(self.witness.rooms.values())

    def _room(self):
        """Most can go wrong where there is a guest."""
        return self.draws.choices(self._rooms, [3 if "guest" in each.members else 1 for each in self._rooms])[0]

    def _person(self, room):
        return self.draws.choice([each for each in MEMBERS if room.is_read_by(each)])

    def _plant(self, debate):
        debate.words.add(word := self.witness.plant(debate.room))
        return word

    async def _pick(self, *phases):
        fitting = [each for each in self.debates if (await self.stored(each)).phase in phases]
        return self.draws.choice(fitting) if fitting else None

    async def _has_lost(self, debate, word):
        return word not in str((await self.stored(debate)).spoken)

    async def stored(self, debate):
        return await self.redis.store.load(self.team.workspace, debate.id)

    async def is_quiet(self):
        """Nothing is running, but for what is held, and nothing is left to post or to erase."""
        client = self.redis.client
        for debate in self.debates:
            stored = await self.stored(debate)
            if stored.busy and not (self.held and stored.phase == "running" and stored.rounds):
                return False
            if any(name.startswith("erase:") for name in await self.redis.store.meta(stored.workspace, stored.id)):
                return False
        return not await client.zcard(keys.due(keys.delivery_queue(self.team.platform.name)))

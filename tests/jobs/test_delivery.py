import asyncio
import hashlib
import json
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import pytest

from engine.record import events as ev
from engine.record.options import DAY, Person
from jobs.delivery import delivery, tracks
from jobs.delivery.cursor import Cursor, State, card_of
from jobs.delivery.delivery import Delivery
from jobs.delivery.publisher import CARD, Blocked, Item, Missing, Page, Rejected, Throttled, Uncertain
from jobs.limits import rates
from jobs.limits.rates import Rate
from jobs.service import Channels, Unanswered
from jobs.storage import duties, keys
from tests.standins.loopback import until

LOCKED = Blocked("blocked.archived")


@dataclass
class Sent:
    id: str
    label: str
    text: str


class Gate:
    """Holds a request until it is opened."""

    def __init__(self):
        self.reached, self.opened = asyncio.Event(), asyncio.Event()

    async def hold(self):
        self.reached.set()
        await self.opened.wait()


class EveryoneReads(Channels):
    async def is_reader(self, person, channel, *, likely=False):
        return True


class Chat:
    """A publisher in memory. A post is its pages, with | between them. A place is "channel", a thread or a user."""

    def __init__(self):
        self.replies_can_stray = False
        self.few_direct_messages = 12
        self.posts = {}
        self.places = defaultdict(list)
        self.script = defaultdict(list)
        self.deleted_threads = set()
        self.requests = []
        self.renders = []
        self.edit_rate = Rate("edits", 0.001, burst=1_000)

    def add(self, key, text=None, *, live=False, user=""):
        self.posts[key] = (text or key, live, user)

    def on(self, request, *steps):
        """What the next such requests meet: an exception, a gate or "lose the answer"."""
        self.script[request] += steps

    def shown(self, place):
        return [each.text for each in self.places[place]]

    @property
    def thread(self):
        return self.shown(f"under {self.places['channel'][-1].id}")

    def items(self, debate, link):
        self.add(CARD, f"{debate.phase} {len(debate.all(ev.VoteCast))}", live=True)
        posts = {CARD: self.posts[CARD]} | self.posts
        return [
            Item(key, partial(self._render, text.format(link=link)), live, user)
            for key, (text, live, user) in posts.items()
        ]

    def alert(self, debate, blocked):
        return Item(f"alert:{blocked.key}", partial(self._render, blocked.key), user="asker")

    def channels(self, workspace):
        return EveryoneReads()

    def link(self, debate, card):
        return f"link to {card}"

    def rates(self, place, editing):
        return [self.edit_rate if editing else Rate(f"posts:{_name(place)}", 0.001, burst=1_000)]

    async def open_thread(self, debate, card):
        await self._meet("open")
        return f"under {card}"

    async def send(self, place, label, body):
        step = await self._meet(f"send {body['text']}")
        if place.thread in self.deleted_threads:
            raise Missing
        sent = Sent(f"m{len(self.requests)}", label, body["text"])
        self.places[_name(place)].append(sent)
        if step == "lose the answer":
            raise Uncertain
        return sent.id

    async def edit(self, place, message, label, body):
        text = body.get("text", "")
        await self._meet(f"edit {text}")
        found = [each for each in self.places[_name(place)] if each.id == message]
        if not found:
            raise Missing
        found[0].text = text

    async def find(self, place, label, since, bookmark):
        await self._meet("find")
        return next((each.id for each in self.places[_name(place)] if each.label == label), None)

    async def close(self):
        pass

    def _render(self, text):
        self.renders.append(text)
        return [Page({"text": page}, {"text": f"plain {page}"}) for page in text.split("|")]

    async def _meet(self, request):
        self.requests.append(request)
        step = self.script[request].pop(0) if self.script[request] else None
        if isinstance(step, Gate):
            await step.hold()
        elif isinstance(step, Exception):
            raise step
        return step


def _name(place):
    return place.user or place.thread or "channel"


class Courier:
    """Delivers as a worker does: under the lease, with a cursor and a debate of its own."""

    def __init__(self, runtime, debate, chat):
        self.runtime, self.debate, self.chat = runtime, debate, chat
        self.polls = 0

    async def deliver(self):
        return await self._leased(lambda each: each.catch_up(partial(self._refresh, each.debate)))

    async def post_card(self):
        await self._leased(Delivery.post_card)

    async def vote(self):
        await self.runtime.store.append(self.debate, ev.VoteCast(ballot="decision", voter=Person(id="bo"), choice="0"))

    def state(self, key):
        return self.cursor[key].state

    async def _refresh(self, copy):
        self.polls += 1
        for event in self.debate.events[len(copy.events) :]:
            copy.apply(event)
        return copy

    async def _leased(self, do):
        ended = []

        async def work(lease):
            if not ended:  # one pass only, even if the duty was marked meanwhile
                copy = type(self.debate)(self.debate.opened, self.debate.events[1:])
                self.cursor = await Cursor.read(self.runtime.connection, copy, lease)
                each = Delivery(self.runtime.connection, self.chat, copy, self.cursor)
                ended.extend(await asyncio.gather(do(each), return_exceptions=True))

        assert await self.runtime.leases.hold(duties.duty(self.debate, "deliver"), work)
        if isinstance(ended[0], Exception):
            raise ended[0]
        return ended[0]


@pytest.fixture
def chat():
    return Chat()


@pytest.fixture
async def courier(runtime, begin, chat):
    return Courier(runtime, await begin(deadline=time.time() + DAY), chat)


@pytest.fixture
def quick_polls(monkeypatch):
    monkeypatch.setattr(delivery, "POLL_SECONDS", 0.02)


# One message


async def test_every_post_goes_once_and_in_order(courier, chat):
    chat.add("one", "1a|1b")
    chat.add("two")
    chat.add("told", "see {link}", user="cy")
    assert await courier.deliver() is None
    assert await courier.deliver() is None
    assert chat.shown("channel") == ["voting 0"]
    assert chat.thread == ["1a", "1b", "two"]
    assert chat.shown("cy") == [f"see link to {(await card_of(courier.runtime.connection, courier.debate)).id}"]


async def test_a_pass_with_nothing_new_renders_only_live_posts_and_asks_nothing(courier, chat):
    chat.add("round")
    chat.add("ballot", live=True)
    await courier.deliver()
    chat.renders, chat.requests, courier.polls = [], [], 0
    await courier.deliver()
    assert chat.renders == ["voting 0", "ballot"]
    assert chat.requests == []
    assert courier.polls == 0


async def test_a_stored_cursor_and_its_labels_are_honoured(courier, chat):
    debate = courier.debate
    stored = {
        "card/0": {"id": "old", "last": True},
        "thread": {"id": "under old"},
        "one/0": {"id": "m1", "last": True},
        "two/0": {"since": 1.0, "tries": 1, "copy_number": 1},
    }
    mapping = {key: json.dumps(entry) for key, entry in stored.items()}
    await courier.runtime.redis.hset(keys.of_debate(debate.workspace, debate.id, "posted"), mapping=mapping)
    chat.places["channel"] = [Sent("old", "", "running")]
    chat.places["under old"] = [Sent("m2", f"{debate.id}-{hashlib.sha256(b'two/0#1').hexdigest()[:8]}", "two")]
    chat.add("one")
    chat.add("two")
    assert await courier.deliver() is None
    assert sorted(chat.requests) == ["edit voting 0", "find"]


@pytest.mark.parametrize("fault", ["lose the answer", Uncertain()])
async def test_a_post_of_unknown_fate_is_looked_for_before_it_is_sent_again(courier, chat, fault):
    chat.add("one")
    chat.add("two")
    chat.on("send one", fault)
    assert await courier.deliver()
    assert (courier.state("one/0"), courier.state("two/0")) == (State.SENDING, State.UNSENT)
    assert await courier.deliver() is None
    assert chat.thread == ["one", "two"]


async def test_a_live_post_that_was_found_is_brought_up_to_date(courier, chat):
    chat.add("ballot", "none", live=True)
    chat.on("send none", "lose the answer")
    await courier.deliver()
    chat.add("ballot", "some", live=True)
    await courier.deliver()
    assert chat.thread == ["some"]


async def test_a_throttled_post_is_unsent_again_and_needs_no_read_back(courier, chat):
    chat.add("one")
    chat.on("send one", Throttled(0.01))
    assert await courier.deliver()
    assert courier.state("one/0") is State.UNSENT
    await courier.deliver()
    assert chat.thread == ["one"]
    assert "find" not in chat.requests


@pytest.mark.parametrize("faults", [[Rejected()], [Uncertain()] * 7])
async def test_a_post_that_the_platform_cannot_take_goes_plain(courier, chat, faults):
    chat.add("one")
    chat.on("send one", *faults)
    while await courier.deliver():
        pass
    assert chat.thread == ["plain one"]


async def test_a_post_refused_for_good_is_skipped_and_the_asker_is_told_once(courier, chat):
    chat.add("one")
    chat.add("two")
    chat.on("send one", Rejected())
    chat.on("send plain one", Rejected())
    assert await courier.deliver() is None
    assert chat.shown("asker") == ["blocked.skipped"]
    await courier.deliver()
    assert courier.state("one/0") is State.SKIPPED
    assert chat.thread == ["two"]
    assert chat.shown("asker") == ["blocked.skipped"]


async def test_a_person_who_takes_no_messages_goes_without(courier, chat):
    chat.add("told", user="cy")
    chat.on("send told", Blocked("blocked.discord"))
    assert await courier.deliver() is None
    assert courier.state("told/0") is State.SKIPPED
    assert chat.shown("asker") == []


async def test_a_refused_channel_message_is_reported_and_never_skipped(courier, chat):
    chat.on("send voting 0", Rejected())
    chat.on("send plain voting 0", Rejected("bad block"))
    with pytest.raises(Blocked) as raised:
        await courier.post_card()
    assert (raised.value.key, raised.value.values) == ("blocked.rejected", {"detail": "bad block"})
    await courier.post_card()
    await courier.post_card()
    assert chat.shown("channel") == ["voting 0"]


async def test_edits_that_wait_for_a_rate_are_merged(courier, chat, runtime):
    chat.edit_rate = Rate("edits", 3_600)
    await courier.deliver()
    await courier.vote()
    await courier.deliver()
    await courier.vote()
    booked_at = await courier.deliver()
    await courier.vote()
    chat.renders.clear()
    assert await courier.deliver() == booked_at
    assert chat.renders == []

    its_turn = courier.cursor.card.model_copy(update={"edit_at": 1})
    posted = keys.of_debate(courier.debate.workspace, courier.debate.id, "posted")
    await runtime.redis.hset(posted, "card/0", its_turn.model_dump_json())
    assert await courier.deliver() is None
    assert [each for each in chat.requests if each.startswith("edit")] == ["edit voting 1", "edit voting 3"]


async def test_a_live_post_grows_and_shrinks(courier, chat):
    for text, shown in (("a", ["a"]), ("b|c", ["b", "c"]), ("d", ["d", ""])):
        chat.add("ballot", text, live=True)
        await courier.deliver()
        assert chat.thread == shown


@pytest.mark.parametrize(("fault", "shown"), [("lose the answer", ["c", ""]), (Uncertain(), ["c"])])
async def test_a_live_post_that_shrinks_while_half_posted_is_finished(courier, chat, fault, shown):
    chat.add("ballot", "a|b", live=True)
    chat.on("send b", fault)
    await courier.deliver()
    chat.add("ballot", "c", live=True)
    assert await courier.deliver() is None
    assert chat.thread == shown


async def test_a_deleted_live_post_is_posted_anew(courier, chat):
    chat.add("ballot", "none", live=True)
    await courier.deliver()
    chat.places[courier.cursor["thread"].id].clear()
    chat.add("ballot", "some", live=True)
    assert await courier.deliver()
    assert await courier.deliver() is None
    assert chat.thread == ["some"]


# Lanes


async def test_a_failing_direct_message_holds_up_only_that_persons_next(courier, chat):
    await courier.deliver()
    chat.add("first", user="cy")
    chat.add("second", user="cy")
    chat.add("other", user="di")
    chat.add("outcome")
    chat.on("send first", Uncertain())
    await courier.vote()
    assert await courier.deliver()
    assert (chat.shown("channel"), chat.thread) == (["voting 1"], ["outcome"])
    assert (chat.shown("cy"), chat.shown("di")) == ([], ["other"])
    await courier.deliver()
    assert chat.shown("cy") == ["first", "second"]


@pytest.mark.parametrize(
    ("request_", "fault", "alert"), [("send one", LOCKED, LOCKED.key), ("open", Rejected(), "blocked.rejected")]
)
async def test_a_locked_thread_freezes_nothing_else_and_catches_up_in_order(courier, chat, request_, fault, alert):
    await courier.deliver()
    chat.add("one")
    chat.add("two")
    chat.add("told", user="cy")
    chat.on(request_, fault)
    await courier.runtime.store.append(courier.debate, ev.VoteClosed())
    assert await courier.deliver()
    assert (chat.shown("channel"), chat.thread) == (["decided 0"], [])
    assert (chat.shown("cy"), chat.shown("asker")) == (["told"], [alert])
    assert await courier.deliver() is None
    assert chat.thread == ["one", "two"]


async def test_a_thread_that_stays_locked_is_given_up(courier, chat, monkeypatch):
    monkeypatch.setattr(tracks, "GIVE_UP_AFTER", -1)
    chat.add("one")
    chat.on("send one", LOCKED)
    assert await courier.deliver() is None
    assert chat.shown("asker") == [LOCKED.key]


async def test_a_direct_message_waits_for_its_link_unless_there_will_be_none(courier, chat):
    chat.add("told", user="cy")
    chat.on("send voting 0", Uncertain(), LOCKED)
    await courier.deliver()
    assert chat.shown("cy") == []
    await courier.deliver()
    assert chat.shown("cy") == ["told"]


@pytest.mark.parametrize(("failing", "shown"), [("edit some", ["none", "new"]), ("send new", ["some"])])
async def test_edits_and_new_posts_do_not_hold_each_other_up(courier, chat, failing, shown):
    chat.add("ballot", "none", live=True)
    await courier.deliver()
    chat.add("ballot", "some", live=True)
    chat.add("new")
    chat.on(failing, Uncertain())
    assert await courier.deliver()
    assert chat.thread == shown
    assert await courier.deliver() is None
    assert chat.thread == ["some", "new"]


async def test_a_bug_in_one_lane_is_raised_after_the_others_have_delivered(courier, chat):
    chat.add("told", user="cy")
    chat.add("round", "a|b|c")
    chat.on("send told", ValueError())
    with pytest.raises(ValueError):
        await courier.deliver()
    assert chat.thread == ["a", "b", "c"]


@pytest.mark.parametrize("slow", ["send told", "send one", "edit voting 1"])
async def test_a_slow_request_does_not_keep_later_events_from_the_other_lanes(courier, chat, quick_polls, slow):
    await courier.deliver()
    chat.add("told", user="cy")
    chat.add("one")
    chat.on(slow, gate := Gate())
    await courier.vote()
    delivering = asyncio.create_task(courier.deliver())
    await gate.reached.wait()
    chat.add("later", user="di")
    chat.add("two")
    await courier.vote()

    await until(lambda: chat.shown("di") == ["later"])
    await until(lambda: slow == "send one" or chat.thread == ["one", "two"])
    await until(lambda: slow == "edit voting 1" or chat.shown("channel") == ["voting 2"])
    gate.opened.set()
    assert await delivering is None
    assert (chat.shown("channel"), chat.thread, chat.shown("cy")) == (["voting 2"], ["one", "two"], ["told"])


async def test_a_lane_tries_again_while_another_is_slow(courier, chat, quick_polls):
    chat.add("told", user="cy")
    chat.add("one")
    chat.on("send told", gate := Gate())
    chat.on("send one", Throttled(0.01))
    delivering = asyncio.create_task(courier.deliver())
    await until(lambda: chat.shown("channel") and chat.thread == ["one"])
    gate.opened.set()
    assert await delivering is None


async def test_a_worker_that_lost_its_lease_stops_every_lane(courier, chat, runtime):
    chat.add("told", user="cy")
    chat.add("one")
    chat.add("two")
    chat.on("send told", never := Gate())
    chat.on("send one", gate := Gate())
    delivering = asyncio.create_task(courier.deliver())
    await never.reached.wait()
    await gate.reached.wait()
    await runtime.redis.hset(duties.duty(courier.debate, "deliver").meta, "owner:deliver", "another")
    gate.opened.set()
    await asyncio.gather(delivering, return_exceptions=True)
    assert (chat.thread, chat.shown("cy")) == (["one"], [])


# Fresh starts


async def lose_the_thread(courier, chat):
    chat.add("one")
    chat.add("told", user="cy")
    await courier.deliver()
    chat.deleted_threads.add(courier.cursor["thread"].id)
    chat.add("two")
    await courier.vote()


async def test_a_fresh_start_is_not_undone_by_an_edit_under_way(courier, chat):
    await lose_the_thread(courier, chat)
    chat.on("edit voting 1", edit := Gate())
    chat.on("send two", send := Gate())
    delivering = asyncio.create_task(courier.deliver())
    await edit.reached.wait()
    send.opened.set()
    await until(lambda: len(chat.shown("channel")) == 2)
    edit.opened.set()
    await delivering
    assert await courier.deliver() is None
    assert (await card_of(courier.runtime.connection, courier.debate)).id == chat.places["channel"][1].id
    assert (chat.thread, chat.shown("cy")) == (["one", "two"], ["told"])


async def test_a_channel_message_deleted_with_its_thread_is_replaced_once(courier, chat, monkeypatch):
    monkeypatch.setattr("jobs.delivery.message.IN_FLIGHT_SECONDS", 0)  # the held reply is then looked for at once
    await lose_the_thread(courier, chat)
    chat.places["channel"].clear()
    chat.on("send two", send := Gate())
    delivering = asyncio.create_task(courier.deliver())
    await until(lambda: chat.shown("channel"))
    send.opened.set()
    await delivering
    assert await courier.deliver() is None
    assert (chat.shown("channel"), chat.thread) == (["voting 1"], ["one", "two"])


@pytest.mark.parametrize("can_stray", [False, True])
async def test_a_lost_threads_reply_is_sought_in_the_channel_only_if_it_can_land_there(
    courier, chat, monkeypatch, can_stray
):
    monkeypatch.setattr("jobs.delivery.message.IN_FLIGHT_SECONDS", 0)
    chat.replies_can_stray = can_stray
    chat.add("one")
    chat.on("send one", Uncertain())
    await courier.deliver()
    chat.on("find", Missing())
    while await courier.deliver():
        pass
    assert chat.thread == ["one"]
    assert chat.requests.count("find") == (2 if can_stray else 1)


async def test_a_deleted_channel_message_takes_its_thread_with_it(courier, chat):
    chat.add("one")
    await courier.deliver()
    chat.deleted_threads.add(courier.cursor["thread"].id)
    chat.places["channel"].clear()
    await courier.vote()
    await courier.deliver()
    chat.add("two")
    while await courier.deliver():
        pass
    assert (chat.shown("channel"), chat.thread) == (["voting 1"], ["one", "two"])


async def test_fresh_starts_are_bounded(courier, chat):
    chat.add("one")
    chat.on("send one", *[Missing()] * 20)
    for _ in range(8):
        await courier.deliver()
    assert len(chat.shown("channel")) == 4
    assert chat.shown("asker") == ["blocked.refused"]


async def test_a_bulk_of_direct_messages_waits_while_replies_use_the_rate_and_then_all_go(
    runtime, courier, chat, quick_polls
):
    shared = Rate("workspace", 0.001, burst=10**7)
    chat.rates = lambda place, editing: [Rate(f"posts:{_name(place)}", 0.001, burst=1_000), shared]
    await rates.pause(runtime.connection, Rate("workspace", 0), 1_000)  # much of its burst is used
    people = [f"voter{number}" for number in range(3 * chat.few_direct_messages)]
    for person in people:
        chat.add(f"direct:{person}", user=person)
    chat.add("outcome")
    delivering = asyncio.create_task(courier.deliver())
    await until(lambda: courier.polls and chat.shown("channel") and chat.thread == ["outcome"])
    assert not any(map(chat.shown, people))
    await runtime.redis.delete(keys.rate("workspace"))
    await delivering
    while await courier.deliver():
        pass
    assert [chat.shown(person) for person in people] == [[f"direct:{person}"] for person in people]


async def test_a_debates_bulk_takes_few_slots_ahead_of_another_debates_posts(runtime, courier, chat):
    shared = Rate("workspace", 100, burst=10)
    chat.rates = lambda place, editing: [Rate(f"posts:{_name(place)}", 0.001, burst=1_000), shared]
    for number in range(3 * chat.few_direct_messages):
        chat.add(f"direct:{number}", user=f"voter{number}")
    delivering = asyncio.create_task(courier.deliver())
    await until(lambda: chat.shown("voter0"))
    assert await rates.left(runtime.connection, shared) == 8
    delivering.cancel()
    await asyncio.gather(delivering, return_exceptions=True)


async def test_a_bulk_that_waited_long_for_the_channel_message_still_goes(courier, chat, monkeypatch):
    monkeypatch.setattr(delivery, "BULK_SECONDS", 0)
    people = [f"voter{number}" for number in range(2 * chat.few_direct_messages)]
    for person in people:
        chat.add(f"direct:{person}", user=person)
    while await courier.deliver():
        pass
    assert [chat.shown(person) for person in people] == [[f"direct:{person}"] for person in people]


@pytest.mark.parametrize("failing", ["send", "is_reader"])
async def test_people_whose_messages_always_fail_do_not_keep_the_rest_of_a_bulk_waiting(
    courier, chat, monkeypatch, failing
):
    monkeypatch.setattr(delivery, "BULK_SECONDS", 0)  # as if the first few always used up a pass's time
    unlucky = [f"unlucky{number}" for number in range(15)]
    others = [f"voter{number}" for number in range(5)]

    async def is_reader(self, person, channel, *, likely=False):
        if failing == "is_reader" and person in unlucky:
            raise Unanswered
        return True

    monkeypatch.setattr(EveryoneReads, "is_reader", is_reader)
    for person in unlucky + others:
        chat.add(f"direct:{person}", user=person)
    for person in unlucky:
        chat.on(f"send direct:{person}", *[Uncertain()] * 10)
    for _ in range(5):
        assert await courier.deliver()
    assert [chat.shown(person) for person in others] == [[f"direct:{person}"] for person in others]


async def test_a_bulk_does_not_give_way_for_ever(runtime, courier, chat, monkeypatch):
    monkeypatch.setattr(rates, "GIVE_WAY_SECONDS", 0)
    chat.rates = lambda place, editing: [Rate(_name(place), 0.001), Rate("workspace", 0.001, burst=10**7)]
    await rates.pause(runtime.connection, Rate("workspace", 0), 1_000)  # as if other posts never let up
    people = [f"voter{number}" for number in range(2 * chat.few_direct_messages)]
    for person in people:
        chat.add(f"direct:{person}", user=person)
    async with asyncio.timeout(90):
        while await courier.deliver():
            pass
    assert all(map(chat.shown, people))

"""Brings what is posted of a debate up to date with its journal, with its lanes side by side."""

import asyncio
import hashlib
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from redis.exceptions import RedisError

from engine import clock
from engine.record import events as ev
from engine.record.erasure import FOR_SHOW
from engine.record.state import Debate
from jobs.delivery import erasure
from jobs.delivery.cursor import ERASURE, FRONT_END, PICTURE, STRAY, THREAD, Cursor, Posted, State, item_of, page_key
from jobs.delivery.lanes import OUT_OF_SIGHT, ArgumentLane, CardLane, DirectLane, Lane, ThreadLane
from jobs.delivery.message import Context, Deleted, Done, Later, Message, Result, Stuck, ThreadGone
from jobs.delivery.publisher import ALERT, ARGUMENT, CARD, DIRECT, Blocked, Item, Missing, Place, Publisher
from jobs.delivery.tracks import Track, Work, next_try, quiet_for, result_of
from jobs.limits import rates
from jobs.storage.connection import Connection
from jobs.storage.duties import AT_ONCE, LeaseLost
from jobs.storage.private_answers import ASKING

ALERT_AFTER_SECONDS = 10
POLL_SECONDS = 1  # longer than most passes, which therefore never poll
BULK_AT_ONCE = 4
BULK_SECONDS = 3  # from the first of them, after which a pass leaves the rest to the next
Refresh = Callable[[], Awaitable[Debate | None]]


@dataclass
class Delivery:
    connection: Connection
    publisher: Publisher
    debate: Debate
    cursor: Cursor

    async def catch_up(self, refresh: Refresh | None = None) -> float | None:
        """Posts and edits whatever is out of date. Returns when to come back, if anything is left.

        `refresh` gives the debate as it now stands. It is polled while a lane is busy, so that the others can go on
        with what was appended meanwhile.
        """
        context = self._context()
        last_erasure = _last_erasure(self.debate)
        must_erase = last_erasure != self.cursor[ERASURE].id
        if must_erase and (again_at := await _try(context, erasure.in_the_channel(context, _list_items(context)))):
            return again_at
        posting = _Pass(context)
        due = [
            await posting.run(refresh),
            clock.now() if posting.left_some else await self._tell_who_was_left_out(context),
            await _try(context, _remove_strays(context)),
            await _try(context, erasure.outdated_thread_name(context)),
        ]
        if must_erase:
            due.append(await _try(context, erasure.in_direct_messages(context, _list_items(context))))
            if due[-1] is None:
                await self.cursor.write({ERASURE: Posted(id=last_erasure)})
        return min((at for at in due if at is not None), default=None)

    async def take_down(self) -> float | None:
        """Removes every post, for a debate that was deleted. Returns when to come back, if any is left."""
        context = self._context()
        due = [
            await _try(context, erasure.in_the_channel(context, [])),
            await _try(context, erasure.thread_name(context)),
            await _try(context, erasure.in_direct_messages(context, [])),
        ]
        return min((at for at in due if at is not None), default=None)

    async def hold_back(self) -> float | None:
        """Stands in for `catch_up` while the platform does not say who can read the channel.

        It posts nothing there, and tells the asker if that lasts. Returns when to try again, if ever.
        """
        context = self._context()
        blocked = Blocked("blocked.readers_unknown")
        if _last_erasure(self.debate) != self.cursor[ERASURE].id:
            await _try(context, erasure.in_direct_messages(context, _list_items(context)))
        alert = self.publisher.alert(self.debate, blocked)
        if quiet_for(self.debate) > ALERT_AFTER_SECONDS and not self.cursor.is_complete(alert.key):
            await _try(context, DirectLane(context, alert.user).post([alert]))
        then = next_try(context, Stuck(blocked))
        return then.at if isinstance(then, Later) else None

    def has_new_posts(self, debate: Debate) -> bool:
        return not all(self.cursor.is_complete(item.key) for item in self.publisher.items(debate, ""))

    async def _tell_who_was_left_out(self, context: Context) -> float | None:
        """Tells the asker who gets no direct messages because they cannot see the channel, again if the list grows."""
        skipped = {item_of(key) for key, entry in self.cursor.entries.items() if entry.refusal == OUT_OF_SIGHT}
        skipped = {key for key in skipped if not key.startswith(ASKING)}  # no post lists who is asked
        names = {item.user: item.name for item in _list_items(context) if item.key in skipped} if skipped else {}
        asker = self.debate.opened.asker.id
        if not names or asker in names:
            return None
        alert = self.publisher.alert(self.debate, Blocked("blocked.out_of_sight", names=", ".join(names.values())))
        alert = replace(alert, key=f"{alert.key}:{hashlib.sha256(str(sorted(names)).encode()).hexdigest()[:8]}")
        return await _try(context, DirectLane(context, asker).post([replace(alert, urgent=False)]))

    async def post_card(self) -> None:
        """Posts the channel message, and opens its thread. Raises Blocked, Throttled or Uncertain."""
        if not self.cursor.is_complete(CARD):
            context = self._context()
            await CardLane(context).post(_list_items(context)[:1])
            if _invites_replies(self.debate):
                with suppress(Blocked, Missing):  # the next pass deals with either
                    await ThreadLane(context).post([])

    def _context(self) -> Context:
        channels = self.publisher.channels(self.debate.workspace)
        return Context(self.connection, self.publisher, self.debate, self.cursor, channels)


async def _try(context: Context, work: Awaitable[Result]) -> float | None:
    """Does the work, and returns when to try it again, if it has to be."""
    then = next_try(context, await result_of(context, [], work))
    return then.at if isinstance(then, Later) else None


async def _remove_strays(context: Context) -> Done:
    """Deletes the replies that landed in the channel because their thread was gone."""
    for key, entry in list(context.cursor.entries.items()):
        if key.startswith(STRAY) and entry.state is not State.UNSENT:
            await Message(context, Place(context.debate.workspace, entry.channel), key).remove()
    return Done()


def _last_erasure(debate: Debate) -> str:
    return next((each.key for each in reversed(debate.all(ev.Erased)) if each.key != FOR_SHOW), "")


def _invites_replies(debate: Debate) -> bool:
    return bool(debate.opened.listening) and not debate.opened.thread and debate.phase in ("open", "running")


def _is_news_for_one_person(track: Track, items: list[Item]) -> bool:
    return track.work is Work.POST and any(item.user and not item.urgent for item in items)


def _list_items(context: Context) -> list[Item]:
    card = context.cursor.card.id
    link = context.publisher.link(context.debate, card) if card else ""
    return list(context.publisher.items(context.debate, link))


class _Pass:
    """Runs each track that has work once, and again when a poll gives it a reason, until none is busy."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cursor = context.cursor
        self._card_lane = CardLane(context)
        self._thread_lane = ThreadLane(context)
        self._argument_lane = ArgumentLane(context)
        self._direct_lanes: dict[str, DirectLane] = {}
        self._alerts: dict[str, tuple[DirectLane, Item]] = {}
        self._busy: dict[Track, asyncio.Task[Result]] = {}
        self._bulk: set[Track] = set()
        self._bulk_until = math.inf
        self._had_turn: set[Track] = set()
        self._due: dict[Track, float] = {}
        self._faults: list[BaseException] = []
        self._card_is_stuck = False
        self._saw_deletion = False
        self._events_seen = len(context.debate.events)
        self._list()

    async def run(self, refresh: Refresh | None) -> float | None:
        poll_at = time.monotonic() + POLL_SECONDS
        try:
            self._start_tracks()
            while self._busy:
                timeout = poll_at - time.monotonic() if refresh else None
                await asyncio.wait(self._busy.values(), timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                await self._collect()
                if refresh and self._busy and time.monotonic() >= poll_at:
                    fresh = await refresh()
                    if fresh is None or _last_erasure(fresh) != _last_erasure(self._context.debate):
                        return AT_ONCE  # what is about to be sent may have been erased
                    self._context.debate = fresh
                    self._give_new_turns()
                    poll_at = time.monotonic() + POLL_SECONDS
                self._start_tracks()
        finally:
            await self._stop(list(self._busy))
        if self._faults:
            raise self._faults[0]
        return min(self._due.values(), default=None)

    @property
    def left_some(self) -> bool:
        """Whether it got on with a bulk of direct messages, and left some that have not had their turn."""
        unsent = self._bulk.intersection(self._work()) if self._bulk else set()
        return unsent != self._bulk and not unsent <= self._had_turn

    def _list(self) -> None:
        self._linked_card = self._cursor.card.id
        self._items = _list_items(self._context)

    def _start_tracks(self) -> None:
        if self._cursor.card.id != self._linked_card:
            self._list()
        work = self._work()
        direct = [track for track, items in work.items() if _is_news_for_one_person(track, items)]
        if len(direct) > self._context.publisher.few_direct_messages:
            self._bulk.update(direct)
        room = BULK_AT_ONCE - len(self._bulk.intersection(self._busy)) if time.monotonic() < self._bulk_until else 0
        for track, items in sorted(work.items(), key=lambda each: self._last_put_off(each[1])):
            in_bulk = track in self._bulk
            if track in self._busy or track in self._had_turn or (in_bulk and room <= 0):
                continue
            room -= in_bulk
            self._had_turn.add(track)
            self._due.pop(track, None)
            running = self._run_in_turn(track, items[0].user) if in_bulk else track.run(self._context, items)
            self._busy[track] = asyncio.create_task(running)
        if self._bulk:
            self._bulk_until = min(self._bulk_until, time.monotonic() + BULK_SECONDS)

    async def _run_in_turn(self, track: Track, user: str) -> Result:
        """Runs one of a bulk of direct messages, unless what has happened by its turn makes it needless."""
        context = self._context
        shared = context.publisher.rates(Place(context.debate.workspace, user=user), False)[1:]
        await rates.give_way(context.connection, shared)
        items = [item for item in self._items if item.user == user and not self._cursor.is_complete(item.key)]
        result = await track.run(context, items)
        if not isinstance(result, Done):
            key = page_key(items[-1].key, 0)
            await self._cursor.write({key: self._cursor[key].model_copy(update={"put_off": clock.now()})})
        return result

    def _last_put_off(self, items: list[Item]) -> float:
        """Orders a bulk. Whoever failed goes to the back, or a few who always fail would use up every pass."""
        return max((self._cursor[page_key(item.key, 0)].put_off for item in items), default=0)

    def _give_new_turns(self) -> None:
        events = len(self._context.debate.events)
        if events != self._events_seen or self._saw_deletion:
            self._events_seen = events
            self._saw_deletion = False
            self._had_turn.clear()
            self._context.channels = self._context.publisher.channels(self._context.debate.workspace)
            self._list()
        else:
            self._had_turn -= {track for track, at in self._due.items() if at <= clock.now()}

    def _work(self) -> dict[Track, list[Item]]:
        work: dict[Track, list[Item]] = defaultdict(list)
        for item in self._items:
            complete = self._cursor.is_complete(item.key)
            may_change = item.live or self._cursor[page_key(item.key, 0)].stale
            if (complete and not may_change) or self._waits_for_card(item):
                continue
            if complete:
                work[Track(self._lane_of(item), Work.EDIT, item.key)].append(item)
            else:
                work[Track(self._lane_of(item), Work.POST)].append(item)
        if _invites_replies(self._context.debate) and self._cursor.card.id and not self._cursor[THREAD].id:
            work.setdefault(Track(self._thread_lane, Work.POST), [])  # with nothing to post, it only opens the thread
        if skipped := self._skipped_in_thread():
            self._alert(Blocked("blocked.skipped", detail=skipped.refusal))
        for lane, alert in self._alerts.values():
            if not self._cursor.is_complete(alert.key):
                work[Track(lane, Work.POST)].append(alert)
        return work

    def _waits_for_card(self, item: Item) -> bool:
        if item.key == CARD or self._cursor.card.id:
            return False
        if item.user:
            return not self._card_is_stuck  # it links to the channel message, unless there will be none
        return item.key == ARGUMENT or not self._cursor[THREAD].id

    def _lane_of(self, item: Item) -> Lane:
        if item.key == CARD:
            return self._card_lane
        if item.key == ARGUMENT:
            return self._argument_lane
        if not item.user:
            return self._thread_lane
        if item.user not in self._direct_lanes:
            self._direct_lanes[item.user] = DirectLane(self._context, item.user)
        return self._direct_lanes[item.user]

    def _skipped_in_thread(self) -> Posted | None:
        skipped = {item_of(key): entry for key, entry in self._cursor.entries.items() if entry.skipped}
        if ARGUMENT in skipped and not skipped[ARGUMENT].refusal:  # its thread was deleted
            del skipped[ARGUMENT]
        if not skipped:
            return None
        return next((skipped[item.key] for item in self._items if item.key in skipped and not item.user), None)

    def _alert(self, blocked: Blocked) -> None:
        """Plans an alert for the asker. It has a lane to itself, so that it waits for none of their other messages."""
        if blocked.key not in self._alerts:
            alert = self._context.publisher.alert(self._context.debate, blocked)
            self._alerts[blocked.key] = (DirectLane(self._context, alert.user), alert)

    async def _collect(self) -> None:
        gone: list[ThreadGone] = []
        for track in [track for track, task in self._busy.items() if task.done()]:
            try:
                result = self._busy.pop(track).result()
            except (LeaseLost, RedisError):
                raise
            except Exception as fault:
                self._faults.append(fault)  # raised once the other tracks have ended
                continue
            self._note(track, result)
            if isinstance(result, ThreadGone):
                gone.append(result)
        if gone:
            await self._start_afresh(gone[0])

    def _note(self, track: Track, result: Result) -> None:
        if isinstance(then := next_try(self._context, result), Later):
            self._due[track] = then.at
        if isinstance(result, Stuck):
            self._alert(result.blocked)
        if isinstance(result, Deleted | ThreadGone):
            self._saw_deletion = True
        if track.lane is self._card_lane:
            self._card_is_stuck = isinstance(result, Stuck)

    async def _start_afresh(self, gone: ThreadGone) -> None:
        """Forgets the channel message and its thread, so that both are posted anew from the journal."""
        kept = {item.key for item in self._items if item.user or item.key == ARGUMENT}
        kept |= {alert.key for _, alert in self._alerts.values()}
        lanes: list[Lane] = [self._thread_lane]
        if gone.card and gone.card == self._cursor.card.id:
            lanes.append(self._card_lane)
        else:
            kept.add(CARD)  # its own lane is replacing it already
        # Stopped first: an edit that ended later would write the old message back into the cursor.
        await self._stop([track for track in self._busy if track.lane in lanes])
        lost = [key for key in self._cursor.entries if item_of(key) not in kept]
        lost = [
            key for key in lost if key != ERASURE and not key.startswith((FRONT_END, PICTURE, STRAY, DIRECT, ALERT))
        ]
        if self._context.publisher.replies_can_stray:
            await self._cursor.note_strays([key for key in lost if item_of(key) != CARD])
        await self._cursor.forget(lost)

    async def _stop(self, tracks: list[Track]) -> None:
        tasks = [self._busy.pop(track) for track in tracks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

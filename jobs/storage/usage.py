"""The counters behind `/moot usage` and the caps, and the list of speakers whose provider is down."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine import clock
from engine.record import events as ev
from engine.record.speakers import Usage
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection

UNPRICED = "unpriced_tokens"  # the unit for calls that no cap in dollars can count


class Periods(NamedTuple):
    day: str
    month: str


def periods(at: float) -> Periods:
    day = time.strftime("%Y-%m-%d", time.gmtime(at))
    return Periods(day, day[:7])


def count(debate: Debate, event: ev.Event) -> list[Command]:
    """The commands that count an event's usage.

    A channel's row has what providers reported. The totals have what the caps count, and what their averages rest on.
    """
    day, month = periods(event.at)
    if isinstance(event, ev.ModeChosen):
        reported = {"debates": 1}
        totals = [(month, reported)]
    elif isinstance(event, ev.StepTaken):
        reported = _reported(event.calls) | {"unpriced": sum(call.cost is None for call in event.calls)}
        whole = [call for call in event.calls if not call.interrupted]
        answered = amounts_of(whole) | {"calls": len(whole)}
        capped = amounts_of(event.calls)
        totals = [(day, capped), (month, capped), (answered_in(month), answered)]
    else:
        return []
    commands = _add(keys.of_workspace(debate.workspace, f"usage:{month}"), debate.opened.channel, reported)
    for key in _totals(debate.workspace):
        for row, amounts in totals:
            commands += _add(key, row, amounts)
    return commands


def answered_in(month: str) -> str:
    """The name of the row for the month's calls that were not cut off."""
    return f"{month} answered"


async def restore(connection: Connection, workspace: str, name: str, counts: dict[str, int]) -> None:
    """Imports counters without overwriting any. What the workspace spent also counts towards the shared caps."""
    names = _totals(workspace) if name == "spent" else [keys.of_workspace(workspace, name)]
    await connection.script("restore_counts", names, json.dumps({row: str(count) for row, count in counts.items()}))


def amounts_of(calls: Sequence[Usage]) -> dict[str, int]:
    """What these calls cost, in each unit that a cap can count."""
    unpriced = [call for call in calls if call.cost is None and not call.guessed_cost]
    return {
        "tokens": _tokens_counted(calls),
        UNPRICED: _tokens_counted(unpriced),
        "microdollars": round(sum((call.cost or 0) + call.guessed_cost for call in calls) * 1e6),
    }


def _tokens_counted(calls: Sequence[Usage]) -> int:
    return _reported(calls)["tokens"] + sum(call.guessed_tokens for call in calls)


def _reported(calls: Sequence[Usage]) -> dict[str, int]:
    return {
        "calls": len(calls),
        "tokens": sum((call.input_tokens or 0) + (call.output_tokens or 0) for call in calls),
        "microdollars": round(sum(call.cost or 0 for call in calls) * 1e6),
    }


def _totals(workspace: str) -> list[str]:
    """The keys that count what a workspace spends, its own first."""
    budgets = dict.fromkeys([workspace, keys.budget_of(workspace)])
    shared = [keys.SPENT] if workspace == keys.LOCAL else [keys.SPENT, keys.CHAT_SPENT]
    return [*(keys.of_workspace(each, "spent") for each in budgets), *shared]


def _add(key: str, row: str, amounts: dict[str, int]) -> list[Command]:
    return [["HINCRBY", key, f"{row}|{unit}", str(amount)] for unit, amount in amounts.items() if amount]


async def by_channel(connection: Connection, workspace: str, month: str) -> dict[str, Counter[str]]:
    """For each channel: debates, calls, tokens, microdollars, and calls with no known price."""
    stored = await connection.redis.hgetall(keys.of_workspace(workspace, f"usage:{month}"))
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for name, amount in stored.items():
        channel, _, unit = name.rpartition("|")
        rows[channel][unit] = int(amount)
    return rows


def note_outage(event: ev.Event) -> list[Command]:
    """The commands that note that a speaker's provider is down, or has answered again."""
    if isinstance(event, ev.Delayed) and event.failure:
        return [["ZADD", keys.OUTAGES, "GT", str(event.until), event.failure.speaker]]
    if isinstance(event, ev.StepTaken) and event.calls and not (event.failure or event.interrupted):
        return [["ZREM", keys.OUTAGES, event.speaker]]
    return []


async def awaited_speakers(connection: Connection) -> list[str]:
    """The speakers that debates are waiting for. Each is listed until it answers, or the last wait for it ends."""
    return sorted(await connection.redis.zrangebyscore(keys.OUTAGES, clock.now(), "+inf"))

"""The counters behind `/moot usage` and the caps."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from engine.record import events as ev
from engine.record.speakers import Usage
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection


class Periods(NamedTuple):
    day: str
    month: str


def periods(at: float) -> Periods:
    day = datetime.fromtimestamp(at, UTC).date().isoformat()
    return Periods(day, day[:7])


def count(debate: Debate, event: ev.Event) -> list[Command]:
    amounts = {unit: amount for unit, amount in _amounts(event).items() if amount}
    if not amounts:
        return []
    day, month = periods(event.at)
    rows = [(keys.of_workspace(debate.workspace, f"usage:{month}"), debate.opened.channel)]
    rows += [(key, period) for key in _totals(debate.workspace) for period in (day, month)]
    return [["HINCRBY", key, f"{row}|{unit}", str(amount)] for unit, amount in amounts.items() for key, row in rows]


async def restore(connection: Connection, workspace: str, name: str, counts: dict[str, int]) -> None:
    """Nothing is overwritten. What the workspace spent counts towards the caps that it shares with others."""
    names = _totals(workspace) if name == "spent" else [keys.of_workspace(workspace, name)]
    await connection.script("restore_counts", names, json.dumps({row: str(count) for row, count in counts.items()}))


def amounts_of(calls: Sequence[Usage]) -> dict[str, int]:
    """In the units of the caps."""
    return {
        "tokens": sum((call.input_tokens or 0) + (call.output_tokens or 0) for call in calls),
        "microdollars": round(sum(call.cost or 0 for call in calls) * 1e6),
    }


def _totals(workspace: str) -> list[str]:
    """The keys that count what a workspace spends, its own first."""
    budgets = dict.fromkeys([workspace, keys.budget_of(workspace)])
    return [*(keys.of_workspace(each, "spent") for each in budgets), keys.SPENT]


def _amounts(event: ev.Event) -> dict[str, int]:
    if isinstance(event, ev.ModeChosen):
        return {"debates": 1}
    if isinstance(event, ev.StepTaken):
        return {
            "calls": len(event.calls),
            **amounts_of(event.calls),
            "unpriced": sum(call.cost is None for call in event.calls),
        }
    return {}


async def by_channel(connection: Connection, workspace: str, month: str) -> dict[str, Counter[str]]:
    """For each channel: debates, calls, tokens, microdollars, and calls with no known price."""
    stored = await connection.redis.hgetall(keys.of_workspace(workspace, f"usage:{month}"))
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for name, amount in stored.items():
        channel, _, unit = name.rpartition("|")
        rows[channel][unit] = int(amount)
    return rows

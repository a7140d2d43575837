"""The counters behind `/moot usage` and the caps."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from engine.record import events as ev
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection


class Periods(NamedTuple):
    day: str
    month: str


def periods(at: float) -> Periods:
    moment = datetime.fromtimestamp(at, UTC)
    return Periods(f"{moment:%Y-%m-%d}", f"{moment:%Y-%m}")


def count(debate: Debate, event: ev.Event) -> list[Command]:
    day, month = periods(event.at)
    by_channel = keys.of_workspace(debate.workspace, f"usage:{month}")
    spent = keys.of_workspace(debate.workspace, "spent")
    rows = [(by_channel, debate.opened.channel), (spent, day), (spent, month), (keys.SPENT, day), (keys.SPENT, month)]
    if (budget := keys.budget_of(debate.workspace)) != debate.workspace:
        rows += [(keys.of_workspace(budget, "spent"), period) for period in (day, month)]
    amounts = {unit: amount for unit, amount in _amounts(event).items() if amount}
    return [["HINCRBY", key, f"{row}|{unit}", str(amount)] for unit, amount in amounts.items() for key, row in rows]


def _amounts(event: ev.Event) -> dict[str, int]:
    if isinstance(event, ev.ModeChosen):
        return {"debates": 1}
    if isinstance(event, ev.StepTaken):
        return {
            "calls": len(event.calls),
            "tokens": sum((call.input_tokens or 0) + (call.output_tokens or 0) for call in event.calls),
            "microdollars": round(sum(call.cost or 0 for call in event.calls) * 1e6),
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

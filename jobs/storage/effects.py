"""What follows from an event besides its place in the journal. All of it happens in the append's atomic call."""

from datetime import UTC, datetime

from engine.record import events as ev
from engine.record.state import Debate
from engine.text.plain import terms
from jobs.storage import keys
from jobs.storage.keys import Duty, Purpose
from jobs.storage.schedule import STEP_IN_SECONDS, reminder_at, review_at, starts_unasked

Command = list[str]
_WAKES_THE_MODE = (ev.Hastened, ev.PersonAnswered, ev.WrapUpAsked, ev.Retried, ev.FollowUpAsked, ev.Cancelled)
_UNSEEN = (ev.StepTaken, ev.SourcesRead, ev.Followed)


def duty(debate: Debate, purpose: Purpose, plan: ev.ModeChosen | None = None) -> Duty:
    if purpose == "run":
        queue = (plan or debate.plan).queue
    else:
        queue = keys.TIMER_QUEUE if purpose == "timer" else keys.delivery_queue(keys.platform_of(debate.workspace))
    return Duty(queue, debate.workspace, debate.id, purpose)


def duties(debate: Debate, event: ev.Event) -> dict[Duty, float]:
    """What the event makes due, and when; 0 is now."""
    owed: dict[Duty, float] = {}
    if isinstance(event, ev.ModeChosen):
        owed[duty(debate, "run", event)] = event.start_at
    elif isinstance(event, ev.Opened) and starts_unasked(debate):
        owed[duty(debate, "timer")] = event.at + STEP_IN_SECONDS
    elif isinstance(event, _WAKES_THE_MODE) and debate.mode:
        owed[duty(debate, "run")] = 0
    elif isinstance(event, ev.Ruled):
        owed[duty(debate, "timer")] = reminder_at(event.at, event.deadline) if debate.options.voters else event.deadline
    elif isinstance(event, ev.VoteClosed):
        owed[duty(debate, "timer")] = review_at(debate, event.at)
    # The first step is seen too: the channel message stops saying that the debate waits.
    seen = not isinstance(event, _UNSEEN) or not debate.steps
    if seen and debate.workspace != keys.LOCAL:
        owed[duty(debate, "deliver")] = event.at + STEP_IN_SECONDS if isinstance(event, ev.Opened) else 0
    return owed


def mark(owed: Duty, at: float) -> list[Command]:
    return [
        ["ZADD", keys.due(owed.queue), "LT", str(at), owed.member],
        ["HINCRBY", owed.meta, f"marks:{owed.purpose}", "1"],
    ]


def listing(debate: Debate) -> str:
    """A debate's entry in lists. It holds the channel, so that visibility is checked without loading journals."""
    return f"{debate.opened.channel}|{debate.id}"


def read_listing(entry: str) -> tuple[str, str]:
    """The channel and the debate's id."""
    channel, _, debate_id = entry.rpartition("|")
    return channel, debate_id


def lists_joined(debate: Debate, event: ev.Event) -> list[str]:
    match event:
        case ev.Opened():
            names, text = ["all"], event.question
        case ev.Ruled(verdict=verdict):
            names, text = ["voting"], " ".join([verdict.decision, *verdict.alternatives, *verdict.reasons])
        case ev.Settled():
            names, text = [], event.sentence
        case _:
            names, text = ["running"] if event.then == "running" else [], ""
    names += [f"term:{term}" for term in list(dict.fromkeys(terms(text)))[:300]]
    return [keys.of_workspace(debate.workspace, name) for name in names]


def indexes(debate: Debate, event: ev.Event) -> list[Command]:
    entry = listing(debate)
    commands = [
        ["ZREM", keys.of_workspace(debate.workspace, name), entry] for name in ("running", "voting") if event.then
    ]
    commands += [["ZADD", key, str(debate.opened.at), entry] for key in lists_joined(debate, event)]
    return commands + ([["SADD", keys.WORKSPACES, debate.workspace]] if isinstance(event, ev.Opened) else [])


def periods(at: float) -> tuple[str, str]:
    """The day and the month, in UTC."""
    day = f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}"
    return day, day[:7]


def usage(debate: Debate, event: ev.Event) -> list[Command]:
    if isinstance(event, ev.ModeChosen):
        amounts = {"debates": 1}
    elif isinstance(event, ev.StepTaken) and event.calls:
        amounts = {
            "calls": len(event.calls),
            "tokens": sum((call.input_tokens or 0) + (call.output_tokens or 0) for call in event.calls),
            "microdollars": round(sum(call.cost or 0 for call in event.calls) * 1e6),
            "unpriced": sum(call.cost is None for call in event.calls),
        }
    else:
        return []
    day, month = periods(event.at)
    by_channel, spent = (keys.of_workspace(debate.workspace, name) for name in (f"usage:{month}", "spent"))
    rows = ((by_channel, debate.opened.channel), (spent, day), (spent, month))
    return [["HINCRBY", key, f"{row}|{unit}", str(n)] for key, row in rows for unit, n in amounts.items() if n]

"""Hides who cast an anonymous vote when a debate is exported, and restores the votes on import."""

from engine.record import ballots
from engine.record import events as ev
from engine.record.events.base import token
from engine.record.state import Debate

SEALED = "sealed:"
_TURNING_POINTS = (ev.Ruled, ev.RunOff, ev.VoteClosed, ev.CloseUndone, ev.VotersLost, ev.Restarted)
_OF_A_RUN = (
    ev.StepTaken,
    ev.Sifted,
    ev.SourcesRead,
    ev.TableProfiled,
    ev.ToolRan,
    ev.Delayed,
    ev.Shown,
    ev.Revised,
)


def for_export(debate: Debate, secret: str) -> list[ev.Event]:
    """Returns the events without the votes' times and order. Only `secret` ties an alias to its voter."""
    opened = debate.opened
    events: list[ev.Event] = [debate.events[0].model_copy(update={"vote_key": _sealed(opened, secret)})]
    votes: list[ev.VoteCast] = []
    since = 0  # where the votes that are being gathered will stand
    weighing = False  # a comment is being weighed, which began when its vote was cast
    for event in [*debate.events[1:], None]:
        if isinstance(event, ev.VoteCast):
            votes.append(event)
            continue
        is_a_comment = isinstance(event, ev.PersonSpoke) and event.on_a_vote
        weighing |= is_a_comment
        if event is None or _is_a_turning_point(event):
            in_no_order = sorted(votes, key=lambda vote: vote.voter.id)  # but for one voter's own
            events[since + 1 : since + 1] = [vote.model_copy(update={"at": events[since].at}) for vote in in_no_order]
            votes = []
            since = len(events)
        if debate.closed and event is debate.closed:
            event = debate.closed.model_copy(update={"present": ballots.quorum(debate)[0]})
        if event and (is_a_comment or isinstance(event, ev.Erased) or (weighing and isinstance(event, _OF_A_RUN))):
            times = {"at", "began"} & set(type(event).model_fields)
            event = event.model_copy(update=dict.fromkeys(times, events[-1].at))
        if event:
            events.append(event)
        weighing &= not isinstance(event, ev.Revised | ev.ModeChosen)  # a reopened debate begins with old comments
    return events


def _is_a_turning_point(event: ev.Event) -> bool:
    """Whether it matters to a vote that it was cast before this event, and not after."""
    if isinstance(event, ev.Revised):
        return bool(event.verdict or event.changes)
    return isinstance(event, _TURNING_POINTS)


def from_export(debate: Debate, secret: str) -> list[ev.Event]:
    """Returns the events with the vote key unsealed. Under another secret the voters can no longer be told."""
    opened = debate.opened
    key = _masked(opened.vote_key.removeprefix(SEALED).partition(":")[0], opened, secret)
    lost = []
    if not secret or _sealed(opened.model_copy(update={"vote_key": key}), secret) != opened.vote_key:
        key = token()
        lost = [ev.VotersLost()] if debate.all(ev.VoteCast) else []
    return [debate.events[0].model_copy(update={"vote_key": key}), *debate.events[1:], *lost]


def _sealed(opened: ev.Opened, secret: str) -> str:
    if not secret:
        return SEALED
    return f"{SEALED}{_masked(opened.vote_key, opened, secret)}:{ballots.alias(secret, opened.vote_key)}"


def _masked(key: str, opened: ev.Opened, secret: str) -> str:
    """Masks the key with the secret. Masking it a second time gives it back."""
    mask = ballots.alias(secret, f"mask:{opened.seed}")
    return f"{int(key or '0', 16) ^ int(mask, 16):016x}"

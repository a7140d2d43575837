"""Which of the decisions on one question supersede which."""

import re
from collections.abc import Iterable

from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.plain import fold

# Each debate names its options afresh, so what was "Switch to Nimbus" comes back as "Keep Nimbus".
_VERB = re.compile(
    r"^(?:(?:use|keep|adopt|choose|(?:stay|stick|go|switch|move) (?:with|on|to)) )?(?:the )?"
    r"|(?: (?:유지|사용|도입|채택|선택))?\.?$"
)


def course_of(debate: Debate) -> str:
    outcome = ballots.outcome(debate)
    return outcome.course if outcome else ""


def successors(family: Iterable[Debate]) -> dict[str, Debate]:
    """By the id of each superseded debate, the first later one that decided otherwise."""
    found: dict[str, Debate] = {}
    holding: list[Debate] = []
    for debate in sorted(filter(course_of, family), key=lambda each: each.opened.at):
        if holding and not _confirms(debate, holding[-1]):
            found |= {earlier.id: debate for earlier in holding}
            holding = []
        holding.append(debate)
    return found


def _confirms(later: Debate, earlier: Debate) -> bool:
    same_name = _VERB.sub("", fold(course_of(later))) == _VERB.sub("", fold(course_of(earlier)))
    return same_name or bool(later.since(later.closed, ev.Confirmed))

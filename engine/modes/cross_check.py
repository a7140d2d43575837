import time
from dataclasses import dataclass, field
from typing import Literal

from engine.mode import Mode
from engine.prompts import prompt
from engine.record.events import RoundClosed
from engine.record.turns import Point, Speech, Turn
from engine.record.verdict import Ruling, Verdict
from engine.replay.floor import Floor, Seat, at_once
from engine.replay.transcript import HELD, claim_text, fenced
from engine.speakers.schema import line, several
from engine.steps.briefing import listen, write_brief
from engine.steps.judging import in_both_orders, verdict_of
from engine.steps.ledger import Dispute, Sorting, check_ledger, checks_made, sort_claims
from engine.steps.research import references, research
from engine.steps.rounds import Round, close, enter, nothing_new, take_turn
from engine.steps.seating import judge, moderator, one_per_family, panel
from engine.text.parts import part, section

KINDS = ("reason", "assumption", "counterexample", "would_change", "weakness", "holds", "revision")
WITHHOLD = "(withhold)"
Stop = Literal["enough", "preferences", "repeats", "budget"]


class BlindTurn(Turn):
    points: list[Point] = several("Your points, one claim each.", 1, 6)


class CheckedRuling(Ruling):
    changed: str = line("What changed from the first answers, or that nothing did.")
    rejected: str = line("The best alternative that you reject, and why.")
    would_change: str = line("What would change the decision.")


@dataclass
class Budget:
    """Set before the start and never raised."""

    floor: Floor
    calls: int
    ends_at: float
    steered: set[tuple[str, str]] = field(default_factory=set)

    async def speak(self, round_: Round, tasks: dict[str, tuple[Seat, str]]) -> list[Speech]:
        """Blind turns from as many of these seats as the budget still pays for."""
        floor, paid = self.floor, list(tasks.values())[: self.calls]
        repair = self.calls >= 2 * len(paid)
        await listen(floor, round_.step)
        speeches = await at_once(
            take_turn(floor, round_, seat, floor.record.blocks(task, rounds=False), repair=repair)
            for seat, task in paid
        )
        self.calls -= sum(max(1, len(floor.debate.steps[f"{round_.step}:{seat.letter}"].calls)) for seat, _ in paid)
        await enter(floor, round_, speeches)
        return speeches

    async def spent(self, step: str) -> bool:
        return self.calls <= 0 or bool(await self.floor.remember(f"{step}:late", time.time() >= self.ends_at))


async def cross_check(floor: Floor) -> Verdict:
    """Models answer blind; only what could change the decision is examined, and then checked."""
    brief, say, limits = await write_brief(floor), floor.say, floor.plan.limits
    seats = panel(floor, one_per_family(floor.plan.lineup.debaters)[:3])
    began = await floor.remember("began", time.time())
    budget = Budget(floor, limits.cross_check_calls, began + 60 * limits.cross_check_minutes)
    who = ", ".join(f"{seat.label} ({seat.speaker})" for seat in seats)
    plan = say("cross_check.plan", who=who, calls=budget.calls, minutes=f"{limits.cross_check_minutes:g}")
    await floor.post(RoundClosed(step="plan", title=say("cross_check.title"), parts=[part("text", plan)]))
    await research(floor, "question", [moderator(floor)])

    round_ = Round(1, "cross_check.first", KINDS, BlindTurn)
    tasks = {seat.letter: (seat, round_.task(seat)) for seat in seats}
    while True:
        speeches = await budget.speak(round_, tasks)
        sorting = await sort_claims(floor, round_.step, speeches)
        await close(floor, round_, speeches)
        tasks = _what_to_ask(floor, seats, sorting, budget)
        if stop := await _why_stop(floor, round_, speeches, sorting, bool(tasks), budget):
            break
        round_ = Round(round_.number + 1, "cross_check.examine", KINDS, BlindTurn)

    await check_ledger(floor, search=not await floor.remember("ledger:late", time.time() >= budget.ends_at))
    choices = {"choice": [*brief.options, WITHHOLD], "option": brief.options}
    task = f"{prompt('judge.rule')}\n\n{prompt('cross_check.rule', withhold=WITHHOLD)}"
    ruling, flipped = await in_both_orders(floor, judge(floor, seats), task, CheckedRuling, choices, lambda r: r.choice)
    floor.notices += [say("cross_check.budget")] if stop == "budget" else []
    verdict = verdict_of(floor, ruling, seats, flipped)
    verdict.choice = "" if ruling.choice == WITHHOLD else ruling.choice
    verdict.extra = [
        *section(say("cross_check.changed"), [ruling.changed]),
        *section(say("cross_check.rejected"), [ruling.rejected]),
        *section(say("cross_check.would_change"), [ruling.would_change]),
        *section(say("cross_check.checks"), [checks_made(floor)]),
        *section(say("cross_check.stopped"), [] if stop == "budget" else [say(f"cross_check.{stop}")]),
        *references(floor),
    ]
    return verdict


async def _why_stop(
    floor: Floor, round_: Round, speeches: list[Speech], sorting: Sorting, asking: bool, budget: Budget
) -> Stop | None:
    if not asking:
        return "preferences" if sorting.only_preferences_remain else "enough"
    if nothing_new(floor, speeches):
        return "repeats"
    return "budget" if round_.number >= floor.plan.rounds or await budget.spent(round_.step) else None


def _what_to_ask(floor: Floor, seats: list[Seat], sorting: Sorting, budget: Budget) -> dict[str, tuple[Seat, str]]:
    """At most one task a seat: a steer back to the question, a challenge, or a request to explain a link."""
    claims = {claim.id: claim for speech in floor.record.speeches for claim in speech.claims}
    asks: list[tuple[str, str]] = []
    for miss in sorting.missed_the_question:
        if (miss.letter, miss.issue) not in budget.steered:
            budget.steered.add((miss.letter, miss.issue))
            asks.append((miss.letter, prompt("cross_check.steer", issue=miss.issue)))

    def shown(claim_id: str) -> str:
        return fenced("claim", floor.record.unnamed(claim_text(claims[claim_id])))

    disputes: list[Dispute] = [each for each in sorting.disputes if each.stands(claims)]
    for own, other in [pair for each in disputes for pair in ((each.claim, each.against), (each.against, each.claim))]:
        asks.append((own[0], prompt("cross_check.examine", own=shown(own), opposing=shown(other))))
    for row in sorting.claims:
        if row.sorting == HELD and row.decisive and row.claim in claims:
            asks.append((row.claim[0], prompt("cross_check.clarify", own=shown(row.claim))))
    first = dict(reversed(asks))
    return {seat.letter: (seat, f"{seat.charge}\n\n{first[seat.letter]}") for seat in seats if seat.letter in first}


MODE = Mode("cross-check", cross_check, calls=17, rank=6, families=2, searches=True, rounds=4, most_rounds=10)

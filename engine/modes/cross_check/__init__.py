from dataclasses import dataclass, field
from typing import Literal

from engine import clock
from engine.modes.cross_check.ledger import Sorting, check_ledger, checks_made, prompt, sort_claims
from engine.modes.mode import Mode
from engine.prompts import Block, joined
from engine.prompts import prompt as shared_prompt
from engine.record import events as ev
from engine.record.sections import Paragraph, listing
from engine.record.turns import Speech, all_agree
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.replay.transcript import HELD
from engine.speakers.schema import line, several
from engine.steps.answer import with_answer
from engine.steps.brief import write_brief
from engine.steps.checks import check_support
from engine.steps.research import references, research
from engine.steps.rounds import Round, close, enter, first_turn, nothing_new
from engine.steps.ruling import in_both_orders, verdict_of
from engine.steps.schemas import Argued, Point, Ruling
from engine.steps.seats import judge, moderator, one_per_family, panel
from engine.steps.team_input import listen, listen_before_ruling
from engine.text.words import notice

KINDS = ("reason", "assumption", "counterexample", "would_change", "weakness", "holds", "revision")
WITHHOLD = "(withhold)"
Stop = Literal["enough", "preferences", "repeats", "budget"]
Task = tuple[Seat, Block]


class BlindTurn(Argued):
    points: list[Point] = several("Your points, one claim each.", 1, 6)
    answer: str = line("In your first turn only: your whole answer, in Markdown, as in chat.", 1_800, optional=True)


class CheckedRuling(Ruling):
    changed: str = line("What changed from the first answers, or that nothing did.")
    rejected: str = line("The best alternative that you reject, and why.")
    would_change: str = line("What would change the decision.")


@dataclass
class Budget:
    """The calls and the time that participants may use. It is set before the start and never raised."""

    floor: Floor
    calls: int
    ends_at: float
    steered: set[tuple[str, str]] = field(default_factory=set)

    async def speak(self, round_: Round, tasks: list[Task]) -> list[Speech]:
        """Takes blind turns from as many of these seats as the budget still pays for."""
        floor, paid = self.floor, tasks[: self.calls]
        repair = self.calls >= 2 * len(paid)
        await listen(floor, round_.step)
        answered = await at_once(
            first_turn(
                floor,
                round_,
                seat,
                floor.transcript.blocks(round_.task(seat, task), rounds=False),
                repair=repair,
                most_calls=self.calls // len(paid),
            )
            for seat, task in paid
        )
        takings = [each for seat, _ in paid for each in floor.takings(f"{round_.step}:{seat.letter}")]
        self.calls -= sum(max(1, len(each.calls)) for each in takings)
        speeches = [speech for speech, _ in answered]
        await enter(floor, round_, speeches)
        await check_support(floor, round_.step)  # the sorting goes by it
        if round_.number == 1:
            floor.transcript.first_answers = [
                answer.model_copy(update={"choice": speech.backs}) for speech, answer in answered if answer
            ]
        return speeches

    async def spent(self, step: str) -> bool:
        return self.calls <= 0 or bool(await self.floor.remember(f"{step}:late", clock.now() >= self.ends_at))


async def cross_check(floor: Floor) -> Verdict:
    """Models answer blind; only what could change the decision is examined, and then checked."""
    await write_brief(floor, own_research=True)
    limits = floor.plan.limits
    seats = panel(floor, one_per_family(floor.plan.lineup.debaters)[:3])
    floor.every_seat_is_a_side = True
    began = await floor.remember("began", clock.now())
    budget = Budget(floor, limits.cross_check_calls, began + 60 * limits.cross_check_minutes)
    who = [notice("cross_check.seat", seat=seat.name, speaker=str(seat.speaker)) for seat in seats]
    plan = notice("cross_check.plan", who=who, calls=budget.calls, minutes=f"{limits.cross_check_minutes:g}")
    await floor.post(ev.Reported(step="plan", title=notice("cross_check.title"), sections=[Paragraph(text=plan)]))
    await research(floor, "question", [moderator(floor)])

    round_ = Round(1, "first", prompt("first", style=shared_prompt("answer.style")), KINDS, BlindTurn, recurs=False)
    tasks = [(seat, round_.prompt) for seat in seats]
    while True:
        speeches = await budget.speak(round_, tasks)
        sorting = await sort_claims(floor, round_.step, speeches)
        await close(floor, round_, speeches, floor.transcript.first_answers if round_.number == 1 else ())
        tasks = _what_to_ask(floor, seats, sorting, budget)
        if stop := await _why_stop(floor, round_, speeches, sorting, bool(tasks), budget):
            break
        round_ = Round(round_.number + 1, "examine", Block(), KINDS, BlindTurn, recurs=False)

    await check_ledger(floor, search=not await floor.remember("ledger:late", clock.now() >= budget.ends_at))
    await listen_before_ruling(floor)
    choices = {"choice": [*floor.transcript.options, WITHHOLD], "option": floor.transcript.options}
    task = joined(shared_prompt("judge.rule"), shared_prompt("judge.ballots"), prompt("rule", withhold=WITHHOLD))
    ruling, flipped = await in_both_orders(floor, judge(floor, seats), task, CheckedRuling, choices, lambda r: r.choice)
    if stop == "budget":
        floor.notices.append(notice("cross_check.budget"))
    verdict = verdict_of(floor, ruling, seats, flipped)
    verdict.choice = "" if ruling.choice == WITHHOLD else ruling.choice
    verdict.extra = [
        listing(notice("cross_check.changed"), ruling.changed),
        listing(notice("cross_check.rejected"), ruling.rejected),
        listing(notice("cross_check.would_change"), ruling.would_change),
        listing(notice("cross_check.checks"), checks_made(floor)),
    ]
    if stop != "budget":
        verdict.extra.append(listing(notice("cross_check.stopped"), notice(f"cross_check.{stop}")))
    verdict.extra.append(references(floor))
    return await with_answer(floor, seats, verdict)


async def _why_stop(
    floor: Floor, round_: Round, speeches: list[Speech], sorting: Sorting, asking: bool, budget: Budget
) -> Stop | None:
    if not asking or (all_agree(speeches) and round_.number > 1):
        return "preferences" if sorting.only_preferences_remain else "enough"
    if nothing_new(floor, speeches):
        return "repeats"
    return "budget" if round_.number >= floor.plan.rounds or await budget.spent(round_.step) else None


def _what_to_ask(floor: Floor, seats: list[Seat], sorting: Sorting, budget: Budget) -> list[Task]:
    """Gives each seat at most one task: a steer back to the question, a challenge, or a request to explain."""
    claims = floor.transcript.claims
    asks: dict[str, Block] = {}  # by the seat's letter, with which its claims' ids begin
    for miss in sorting.missed_the_question:
        if (miss.letter, miss.issue) not in budget.steered:
            budget.steered.add((miss.letter, miss.issue))
            asks.setdefault(miss.letter, prompt("steer", issue=miss.issue))

    def shown(claim_id: str) -> Block:
        return floor.transcript.claim(claims[claim_id])

    for dispute in sorting.disputes:
        if dispute.stands(claims):
            for own, other in ((dispute.claim, dispute.against), (dispute.against, dispute.claim)):
                asks.setdefault(own[0], prompt("examine", own=shown(own), opposing=shown(other)))
    for row in sorting.claims:
        if row.sorting == HELD and row.decisive and row.claim in claims:
            asks.setdefault(row.claim[0], prompt("clarify", own=shown(row.claim)))
    return [(seat, asks[seat.letter]) for seat in seats if seat.letter in asks]


MODE = Mode("cross-check", cross_check, calls=18, depth=12, rank=6, families=2, searches=True, rounds=4, most_rounds=10)

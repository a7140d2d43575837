"""Has the judge rule, and turns the ruling into a verdict."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from engine.prompts import Block, joined, prompt
from engine.record.verdict import Unresolved, Verdict
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, at_once
from engine.replay.task import Task
from engine.speakers.schema import A, Choices
from engine.steps.checks import beside_the_support_check
from engine.steps.options import course, same_as, twins_among
from engine.steps.rounds import require_every_side
from engine.steps.schemas import Choice, Ruling
from engine.steps.seats import judge
from engine.text.plain import fold
from engine.text.words import notice
from engine.tools.loop import ask_with_tools, require_with_tools

R = TypeVar("R", bound=Choice)
T = TypeVar("T")
MOST_BALLOTS = 3
MOST_QUESTIONS = 2
MOST_POSITIONS = 4  # on one ballot


async def in_both_orders(
    floor: Floor, seat: Seat, task: Block, kind: type[A], choices: Choices, choice_of: Callable[[A], str]
) -> tuple[A, list[str]]:
    """Asks for a ruling with the sides in each order. Returns the one to show, and both choices if they differ."""
    if "ruling" not in floor.debate.steps:
        require_every_side(floor, floor.transcript.speeches, people_too=True)

    async def ask(step: str, reverse: bool) -> A | None:
        ordered = {name: values[::-1] if reverse else values for name, values in choices.items()}
        judging = Task(floor.transcript.blocks(task, reverse=reverse), kind, ordered)
        if floor.transcript.overtaken:  # the figures may have to be worked out again
            return await ask_with_tools(floor, step, seat, judging)
        return await floor.answer(step, seat, judging)

    async def both_ways(step: str) -> list[A]:
        answers = await at_once([ask(step, False), ask(f"{step}:reversed", True)])
        floor.transcript.share_results()
        if not any(answers):
            raise DebateFailed(floor.failure(step), replaceable=True)
        return [answer for answer in answers if answer]

    rulings = await with_every_check(floor, both_ways)
    if len(rulings) == 1:
        floor.notices.append(notice("verdict.one_order"))
    picks = list(dict.fromkeys(map(choice_of, rulings)))
    return (rulings[floor.draw("ruling", 2)], picks) if len(picks) > 1 else (rulings[0], [])


async def rule(floor: Floor, seats: Sequence[Seat], kind: type[R], *additions: Block) -> tuple[R, Verdict]:
    """Has the judge rule on assigned sides. `additions` are what the mode wants beyond the common ruling.

    The mode calls `listen_before_ruling` first, as it does for `rule_once`.
    """
    options = floor.transcript.options
    choices = {"choice": options, "option": options}
    task = ruling_task(floor, *additions)
    ruling, close_call = await in_both_orders(floor, judge(floor, seats), task, kind, choices, lambda r: r.choice)
    return ruling, verdict_of(floor, ruling, seats, close_call)


async def rule_once(floor: Floor, seats: Sequence[Seat], task: Block, kind: type[R], among: Sequence[str] = ()) -> R:
    """Asks for one ruling, in a mode whose sides have no order. The choice is one of `among`, or else any option."""
    options = floor.transcript.options
    choices = {"choice": among or options, "option": options}

    async def ask(step: str) -> R:
        blocks = floor.transcript.blocks(task)
        if floor.transcript.overtaken:
            return await require_with_tools(floor, step, judge(floor, seats), blocks, kind, choices)
        return await floor.require(step, judge(floor, seats), blocks, kind, choices)

    return await with_every_check(floor, ask)


async def with_every_check(floor: Floor, ruling: Callable[[str], Awaitable[T]]) -> T:
    """Rules while the last round's support check runs, and rules again if that check finds a contradiction."""
    waiting = [claim for claim, _ in floor.transcript.unvouched]
    ruled = await beside_the_support_check(floor, "ruling", ruling("ruling"))
    if any(citing.status == "contradicted" for claim in waiting for citing in claim.citations):
        return await ruling("ruling:checked")
    return ruled


def ruling_task(floor: Floor, *additions: Block) -> Block:
    """Builds the judge's task. First answers reply to the asker's leaning, so they are left out if there is one."""
    transcript, first = floor.transcript, Block()
    if transcript.first_answers and not (transcript.brief.leaning or transcript.shows_first_answers):
        first = joined(prompt("judge.first_answers"), transcript.first_answer_blocks())
    return joined(first, prompt("judge.rule"), prompt("judge.ballots"), *additions)


def verdict_of(floor: Floor, ruling: Choice, seats: Sequence[Seat], close_call: Sequence[str] = ()) -> Verdict:
    """Turns a ruling into a verdict: settles which options are on the ballot, and adds the warnings."""
    speeches = floor.transcript.speeches
    spoke = [seat for seat in seats if any(each.seat == seat.name and not each.failure for each in speeches)]
    missing = [seat for seat in seats if any(each.seat == seat.name and each.failure for each in speeches)]
    silent = {seat.option or floor.say.text(seat.name) for seat in seats if seat not in spoke}
    silent -= {seat.option for seat in spoke}

    verdict = Verdict.model_validate(ruling.model_dump(include=set(Ruling.model_fields)))
    verdict.comparison = list({each.side: each for each in verdict.comparison if each.side not in silent}.values())
    verdict.options = list({each.option: each for each in verdict.options}.values())
    verdict.alternatives = floor.transcript.options
    verdict.twins = twins = _merge_twins(floor, ruling, verdict)
    if {twins.get(each, each) for each in close_call} <= {verdict.choice}:
        close_call = ()
    verdict.questions = [] if judge(floor, ()).speaker.weak else verdict.questions[:MOST_QUESTIONS]
    verdict.unresolved = _worth_a_vote(floor, verdict, silent)
    live = {verdict.choice, *close_call, *(each.leads_to for point in verdict.unresolved for each in point.positions)}
    live |= set(floor.transcript.brief.proposed)  # whoever proposed one may vote for it
    if not judge(floor, ()).speaker.weak:  # or it would take options off the ballot at random
        verdict.barred = [each.option for each in ruling.options if each.breaks_a_constraint]
    barred = {*verdict.barred, *_given_up(floor)} - {twins.get(each, each) for each in live}
    verdict.ruled_out = [option for option in verdict.alternatives if option in barred or option in twins]
    verdict.agreed = [] if silent else ruling.agreed
    verdict.review_in_days = min(max(ruling.review_in_days, 7), 365)
    verdict.close_call = list(close_call)
    verdict.missing = [seat.name for seat in missing]
    if close_call:
        verdict.caveats.append(notice("verdict.close_call", choices=" / ".join(close_call)))
    for seat in missing:
        verdict.caveats.append(notice("verdict.missing" if seat in spoke else "verdict.silent", seat=seat.name))
    verdict.caveats += floor.notices
    return verdict


def _merge_twins(floor: Floor, ruling: Choice, verdict: Verdict) -> dict[str, str]:
    """Merges the names that stand for one course, since two buttons for it would split its votes."""
    transcript = floor.transcript
    if judge(floor, ()).speaker.weak or verdict.choice not in transcript.options:  # it may be withheld
        return {}
    pairs = [(name, verdict.choice) for name in ruling.same_course if not same_as(name, transcript.brief.options)]
    pairs += [(each.option, each.same_as) for each in ruling.options]
    twins = twins_among(floor, sorted(transcript.options, key=lambda option: option != verdict.choice), pairs)
    for point in verdict.unresolved:
        for position in point.positions:
            position.leads_to = twins.get(same_as(position.leads_to, twins), position.leads_to)
    transcript.first_answers = [
        answer.model_copy(update={"choice": twins[answer.choice]}) if answer.choice in twins else answer
        for answer in transcript.first_answers
    ]
    return twins


def _given_up(floor: Floor) -> set[str]:
    """Returns the courses that a speaker brought up, and that nobody backs any more."""
    transcript = floor.transcript
    last = {floor.say.text(speech.seat): speech.backs for speech in transcript.speeches if speech.backs}
    return set(transcript.options) - {*transcript.brief.choices, *last.values()}


def _worth_a_vote(floor: Floor, verdict: Verdict, silent: set[str]) -> list[Unresolved]:
    """Keeps the points whose answers lead different ways. A new course that one leads to becomes an option."""
    kept: list[Unresolved] = []
    if judge(floor, ()).speaker.weak:  # its questions are noise
        return kept
    for point in verdict.unresolved:
        # A side that never spoke disagreed with nobody.
        by_side = {fold(each.side): each for each in point.positions if each.side not in silent}
        point.positions = list(by_side.values())[:MOST_POSITIONS]
        known = list(verdict.alternatives)
        for position in point.positions:
            position.leads_to = course(floor, position.leads_to or same_as(position.side, known), known)
            known.append(position.leads_to)
        if len({position.leads_to for position in point.positions}) > 1 and len(kept) < MOST_BALLOTS:
            kept.append(point)
            verdict.alternatives = [option for option in dict.fromkeys(known) if option]
    return kept

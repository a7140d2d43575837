"""Writes the answer that the team reads, and checks its sums and quotations."""

import re
from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from engine.checks.quotations import Quotable
from engine.checks.sums import recompute
from engine.materials.long_texts import in_thread
from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.options import StepKind
from engine.record.state import as_last_edited
from engine.record.turns import FirstAnswer
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.speakers.schema import Answer, Sentence, line, several
from engine.steps.chart import WantedChart, chart_of
from engine.steps.links import Linked, links_found
from engine.steps.options import same_as
from engine.steps.ruling import verdict_of, with_every_check
from engine.steps.schemas import Choice
from engine.steps.seats import judge
from engine.steps.team_input import id_of
from engine.text.plain import clip
from engine.text.words import Notice, Text, notice
from engine.tools.loop import require_with_tools

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_QUOTED = re.compile(r'“([^“”\n]{1,400})”|"([^"\n]{1,400})"')
SHORTEST_QUOTATION = 4  # words: fewer are a name or a term


class FinalAnswer(Linked):
    kind_of_step: ClassVar[StepKind] = "answer"
    start: int = Field(1, description="The number of the first answer that you start from.")
    faults: list[Sentence] = several("What is wrong or missing in it, the most costly first.", 0, 4)
    answer: str = line("The whole answer, in Markdown. Empty if it stands unchanged.", 1_800, optional=True)
    change: str = line(
        "What it now tells the team to do differently, in under 12 words. Empty if you changed only wording.",
        90,
        optional=True,
    )
    credit: str = line(
        "Who brought the fact behind that change or a changed choice. T… is a team tag's id.", 40, optional=True
    )
    chart: list[WantedChart] = several("One chart, or none.", 0, 1)


class RulingWithAnswer(FinalAnswer, Choice):
    """The fields of the last base come first, so the answer is written after the choice is made."""

    kind_of_step = "ruling"


class Repair(Answer):
    kind_of_step = "answer"
    answer: str = line("The whole answer, in Markdown.", 1_800)
    own_words: list[Sentence] = several("Flagged passages that are wording you propose, and no quotation.", 0, 5)


async def with_answer(floor: Floor, seats: Sequence[Seat], verdict: Verdict, *, debated: bool = True) -> Verdict:
    """Has the judge write the answer to a ruling, and adds it to the verdict."""
    writer = judge(floor, seats)
    task = joined(fenced("verdict", _ruling_text(floor, verdict)), _writing_task(floor), prompt("answer.chart_lines"))
    choices = {"credit": list(_credits(floor))}
    final = await require_with_tools(floor, "answer", writer, floor.transcript.blocks(task), FinalAnswer, choices)
    return await _with_the_answer(floor, writer, verdict, final, "effect" if debated else "effect_without_debate")


async def rule_and_answer(floor: Floor, challenger: Seat, runner_up: str) -> Verdict:
    """Rules and writes the answer in one call. With no sides there is no order that could sway the judge."""
    writer = judge(floor, [challenger])
    options = floor.transcript.options
    choices = {"choice": options, "option": options, "credit": list(_credits(floor))}
    task = joined(prompt("judge.rule_on_challenge"), prompt("judge.ballots"), _writing_task(floor))

    async def ask(step: str) -> RulingWithAnswer:
        return await require_with_tools(floor, step, writer, floor.transcript.blocks(task), RulingWithAnswer, choices)

    ruling = await with_every_check(floor, ask)
    verdict = verdict_of(floor, ruling, [challenger])
    rivals = [option for option in options if option not in (verdict.choice, *verdict.barred)]
    verdict.runner_up = runner_up if runner_up in rivals else "".join(rivals[:1])
    return await _with_the_answer(floor, writer, verdict, ruling, "effect_of_challenge")


def _writing_task(floor: Floor) -> Block:
    transcript = floor.transcript
    first = transcript.first_answers
    asked = floor.debate.last(ev.TeamAsked)
    return joined(
        fenced("question", transcript.brief.question or transcript.question, note="as it was typed"),
        transcript.first_answer_blocks(),
        prompt("answer.final" if first else "answer.afresh"),
        prompt("team.overtaken") if first and (transcript.overtaken or transcript.changed_brief) else Block(),
        prompt("inquiry.credit", take=fenced("passage", asked.take)) if asked else Block(),
        prompt("answer.style"),
        prompt("answer.chart"),
    )


async def _with_the_answer(floor: Floor, writer: Seat, verdict: Verdict, final: FinalAnswer, words: str) -> Verdict:
    """Adds the checked answer, its chart, and the line on what changed it. `words` is that line's group of words."""
    first = floor.transcript.first_answers
    start = first[final.start - 1] if 0 < final.start <= len(first) else None
    standing = start.text if start and start.choice in ("", verdict.choice) else ""
    verdict.answer = final.answer or standing or "\n\n".join([verdict.decision, *verdict.reasons])
    await check_answer(floor, "answer:repair", writer, verdict)
    verdict.chart = chart_of(final.chart[0], floor.transcript.results) if final.chart else None
    verdict.links = links_found(final.rests_on, floor.transcript.results.values())
    by = _credits(floor).get(final.credit)
    if any(each.stance == "broke" and each.backs == verdict.choice for each in floor.transcript.speeches):
        by = by or notice("effect.challenge")
    verdict.effect = _effect(first, verdict, final.change, by, words)
    if final.change and any(each.private and id_of(each) == final.credit for each in floor.debate.spoken):
        verdict.effect = [notice("effect.turned_by_an_answer", change=final.change)]
    return verdict


def _credits(floor: Floor) -> dict[str, Text | None]:
    """Returns who may have changed the answer: by the name that the writer picks, as the team reads it."""
    debate = floor.debate
    credits: dict[str, Text | None] = {"the speakers": None}
    searched = any(not each.computed for each in floor.transcript.results.values())
    if searched or debate.recalled.decisions or debate.recalled.facts or debate.recalled.can_search:
        credits["the team's records"] = notice("effect.records")
    for spoke in as_last_edited(debate.spoken[: floor.transcript.heard]):
        if spoke.key in floor.transcript.taken_in:
            credits[id_of(spoke)] = str(spoke.by)
    return credits


async def check_answer(floor: Floor, step: str, writer: Seat, verdict: Verdict) -> None:
    """Checks the answer's sums and quotations, with one repair. What is still wrong after that becomes a warning."""
    if not (troubles := await _troubles(floor, verdict.answer, ())):
        return
    found = fenced("passage", "\n".join(map(floor.say.text, troubles)))
    task = prompt("answer.repair", answer=fenced("answer", verdict.answer), troubles=found)
    if repair := await floor.ask(step, writer, floor.transcript.blocks(task), Repair):
        verdict.answer = repair.answer
        troubles = await _troubles(floor, repair.answer, repair.own_words)
    verdict.caveats += troubles[:3]


async def _troubles(floor: Floor, answer: str, own_words: Sequence[str]) -> list[Notice]:
    prose, library = _CODE.sub(" ", answer), floor.transcript.library
    wrong = [each for each in recompute(prose) if not each.right]
    troubles = [notice("check.sum", sum=each.written, value=each.value) for each in wrong]
    typed = Quotable("\n\n".join([floor.debate.question, *(each.text for each in floor.debate.spoken)]))
    for match in _QUOTED.finditer(prose) if library.sources else ():
        quote = match[1] or match[2]
        if len(quote.split()) < SHORTEST_QUOTATION or same_as(quote, own_words) or typed.locate(quote):
            continue
        if not await in_thread(library.sources, library.find, "", quote):
            troubles.append(notice("check.no_source", quote=clip(quote, 160)))
    return troubles


def _ruling_text(floor: Floor, verdict: Verdict) -> str:
    lines = [f"Choice: {verdict.choice or 'withheld'}. {verdict.decision}"]
    lines += [f"Reason: {reason}" for reason in verdict.reasons]
    lines += [f"The team will be asked in private: {each.question}" for each in verdict.questions]
    for point in verdict.unresolved:
        lines.append(f"The team will be asked: {point.question}")
        lines += [f"- {each.side} → {each.leads_to} ({floor.say.text(each.stance)})" for each in point.positions]
    return "\n".join(lines)


def _effect(first: Sequence[FirstAnswer], verdict: Verdict, change: str, by: Text | None, words: str) -> list[Text]:
    """Says what became of the first answers. `by` is who or what changed them, if that is known."""
    choices = [answer.choice for answer in first] if verdict.choice else []  # withholding overturns nothing
    named = " / ".join(dict.fromkeys(choices))
    unchanged = any(verdict.answer == answer.text for answer in first)
    was_challenged = words == "effect_of_challenge"  # its round has said what held
    lines: list[Text] = []
    if choices and all(choices) and verdict.choice not in choices:
        overturned = f"{words}.overturned" if by is None else "effect.overturned_by"
        return [notice(overturned, choices=named, who=by or ""), *filter(None, [change])]
    if len(choices) > 1 and all(choices) and not was_challenged:
        lines.append(notice(f"{words}.agreed") if len(set(choices)) == 1 else notice(f"{words}.split", choices=named))
    if unchanged and not was_challenged:
        lines.append(notice(f"{words}.unchanged"))
    elif change and first and not unchanged:
        lines.append(notice(f"{words}.changed" if by is None else "effect.changed_by", change=change, who=by or ""))
    return lines

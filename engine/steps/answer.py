"""Writes the answer that the team reads, and checks its sums and quotations."""

import re
from collections.abc import Sequence

from pydantic import Field

from engine.checks.quotations import Quotable
from engine.checks.sums import recompute
from engine.materials.long_texts import in_thread
from engine.prompts import Block, fenced, joined, prompt
from engine.record.turns import FirstAnswer
from engine.record.verdict import Verdict
from engine.replay.floor import Floor, Seat
from engine.speakers.schema import Answer, Sentence, line, several
from engine.steps.options import same_as
from engine.steps.seats import judge
from engine.text.plain import clip
from engine.text.words import Notice, Text, notice
from engine.tools.loop import require_with_tools

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_QUOTED = re.compile(r'“([^“”\n]{1,400})”|"([^"\n]{1,400})"')
SHORTEST_QUOTATION = 4  # words: fewer are a name or a term


class FinalAnswer(Answer):
    kind_of_step = "answer"
    start: int = Field(1, description="The number of the first answer that you start from.")
    faults: list[Sentence] = several("What is wrong or missing in it, the most costly first.", 0, 4)
    answer: str = line("The whole answer, in Markdown. Empty if it stands unchanged.", 1_800, optional=True)
    change: str = line("What you changed, as one sentence of under 15 words. Empty if nothing.", 110, optional=True)


class Repair(Answer):
    kind_of_step = "answer"
    answer: str = line("The whole answer, in Markdown.", 1_800)
    own_words: list[Sentence] = several("Flagged passages that are wording you propose, and no quotation.", 0, 5)


async def with_answer(floor: Floor, seats: Sequence[Seat], verdict: Verdict, *, debated: bool = True) -> Verdict:
    """Adds the answer, and the line on what the debate did to it."""
    transcript, writer = floor.transcript, judge(floor, seats)
    first = transcript.first_answers
    task = joined(
        fenced("question", transcript.brief.question or transcript.question, note="as it was typed"),
        transcript.first_answer_blocks(),
        fenced("verdict", _ruling_text(floor, verdict)),
        prompt("answer.final" if first else "answer.afresh"),
        prompt("team.overtaken") if first and (transcript.overtaken or transcript.changed_brief) else Block(),
        prompt("answer.style"),
    )
    final = await require_with_tools(floor, "answer", writer, transcript.blocks(task), FinalAnswer)
    start = first[final.start - 1] if 0 < final.start <= len(first) else None
    standing = start.text if start and start.choice in ("", verdict.choice) else ""
    verdict.answer = final.answer or standing or "\n\n".join([verdict.decision, *verdict.reasons])
    await check_answer(floor, "answer:repair", writer, verdict)
    verdict.effect = _effect(first, verdict, final.change, "effect" if debated else "effect_without_debate")
    return verdict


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
    for point in verdict.unresolved:
        lines.append(f"The team will be asked: {point.question}")
        lines += [f"- {each.side} → {each.leads_to} ({floor.say.text(each.stance)})" for each in point.positions]
    return "\n".join(lines)


def _effect(first: Sequence[FirstAnswer], verdict: Verdict, change: str, words: str) -> list[Text]:
    choices = [answer.choice for answer in first] if verdict.choice else []  # withholding overturns nothing
    lines: list[Text] = []
    if choices and all(choices) and verdict.choice not in choices:
        lines.append(notice(f"{words}.overturned", choices=" / ".join(dict.fromkeys(choices))))
    elif len(choices) > 1 and all(choices):
        agreed = len(set(choices)) == 1
        split = notice(f"{words}.split", choices=" / ".join(dict.fromkeys(choices)))
        lines.append(notice(f"{words}.agreed") if agreed else split)
    if any(verdict.answer == answer.text for answer in first):
        lines.append(notice(f"{words}.unchanged"))
    elif change and first:
        lines.append(notice(f"{words}.changed", change=change))
    return lines

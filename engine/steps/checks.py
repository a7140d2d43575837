"""Marks claims. Code finds quotations and redoes sums at once; a model then says whether they bear the claim out."""

from collections.abc import Awaitable, Sequence
from typing import Literal, TypeVar

from pydantic import Field

from engine.checks.quotations import Quotable
from engine.checks.sums import recompute
from engine.checks.typed import was_typed
from engine.materials.long_texts import in_thread
from engine.prompts import Block, fenced, joined, prompt
from engine.record.brief_changes import lines_of
from engine.record.turns import Citing, Claim
from engine.replay.floor import Floor
from engine.replay.stage import both
from engine.speakers.schema import Answer, several
from engine.steps.seats import moderator
from engine.text.words import notice

T = TypeVar("T")
Quoted = tuple[Claim, list[str]]
"""A claim, and the text around each of its quotations that was found."""


class Reading(Answer):
    number: int
    finding: Literal["neither", "supports", "contradicts"]
    against: int = Field(0, description="If it contradicts: the number of the quotation that does. Otherwise 0.")


class Readings(Answer):
    readings: list[Reading] = several("One for each numbered claim.", 1, 40)


async def check_by_code(floor: Floor, claims: Sequence[Claim]) -> None:
    """Finds quotations and recomputes sums. A claim whose quotation was found then waits for the support check."""
    library = floor.transcript.library
    quoted = [(each.source, each.quote) for claim in claims for each in claim.citations if library.sources]
    findings = (
        await in_thread(library.sources, lambda: {each: library.find(*each) for each in quoted}) if quoted else {}
    )
    for claim in claims:
        claim.sums, passages = recompute(claim.text), []
        for citing in claim.citations:
            if not (finding := findings.get((citing.source, citing.quote))):
                continue
            if citing.source not in (finding.source.id, finding.source.title, finding.source.url):
                citing.named_source = citing.source
            citing.source, citing.found = finding.source.id, True
            passages.append(finding.passage)
        # What the team typed is no source, but to quote it is no invention either.
        claim.citations = [each for each in claim.citations if each.found or not _is_the_teams(floor, each.quote)]
        _settle(claim)
        if passages:
            floor.transcript.unvouched.append((claim, passages))


def _is_the_teams(floor: Floor, quote: str) -> bool:
    """Whether these words stand in the question, the brief or something that a person added."""
    debate = floor.debate
    brief = [line for _, line in lines_of(floor.transcript.brief)]
    said = [each.text for each in debate.spoken]
    typed = [debate.question, *brief, *said, *(fact.text for fact in debate.standing)]
    return Quotable("\n\n".join(typed)).locate(quote) is not None


async def check_support(floor: Floor, step: str) -> None:
    """Asks a model, in one call, whether the quotations bear out the claims that wait for this check."""
    waiting, floor.transcript.unvouched = floor.transcript.unvouched, []
    _mark(floor, waiting, await _read(floor, step, waiting))


async def beside_the_support_check(floor: Floor, step: str, work: Awaitable[T]) -> T:
    """Does the work while the support check runs. Marks are set afterwards, so no prompt depends on timing."""
    waiting, floor.transcript.unvouched = floor.transcript.unvouched, []
    done, readings = await both(work, _read(floor, step, waiting))
    _mark(floor, waiting, readings)
    floor.checked += [claim for claim, _ in waiting]
    return done


async def _read(floor: Floor, step: str, waiting: list[Quoted]) -> list[Reading]:
    if not waiting:
        return []
    step, chair, answer = f"{step}:check", moderator(floor), None
    # A model too weak to argue is too weak to vouch for a quotation. What the thread shows was settled at the time.
    wanted = step in floor.debate.steps if floor.playback.behind_thread else not chair.speaker.weak
    if wanted:
        claims = joined(*(_shown(floor, number, *each) for number, each in enumerate(waiting, 1)))
        task = _with_its_context(floor, waiting, prompt("evidence.support"))
        answer = await floor.ask(step, chair, [claims, task], Readings)
    if not answer and notice("check.failed") not in floor.notices:
        floor.notices.append(notice("check.failed"))
    return answer.readings if answer else []


def _shown(floor: Floor, number: int, claim: Claim, passages: list[str]) -> Block:
    blocks = [fenced("claim", floor.transcript.unnamed(claim.text), number=str(number))]
    for place, (citing, passage) in enumerate(zip(_found(claim), passages, strict=True), 1):
        output_of = citing.source if _code_behind(floor, citing) else ""
        blocks.append(fenced("passage", citing.quote, quotation=str(place), output_of=output_of))
        blocks.append(fenced("passage", passage, role="surroundings"))
    blocks += [fenced("passage", each.written, role="a sum that code confirmed") for each in claim.sums if each.right]
    return joined(*blocks, by="\n")


def _with_its_context(floor: Floor, waiting: list[Quoted], task: Block) -> Block:
    """Adds to the task each piece of code whose output is quoted, and what the team typed if the claims may use it."""
    quoted = {citing.source: _code_behind(floor, citing) for claim, _ in waiting for citing in _found(claim)}
    code = [fenced("passage", code, code_of=source) for source, code in quoted.items() if code]
    has_news = floor.transcript.changed_brief is not None
    return joined(
        floor.transcript.neutral_question() if code or has_news else Block(),
        *code,
        task,
        prompt("evidence.support_by_code") if code else Block(),
        prompt("evidence.support_with_news") if has_news else Block(),
    )


def _mark(floor: Floor, waiting: list[Quoted], readings: list[Reading]) -> None:
    for number, (claim, _) in enumerate(waiting, 1):
        own, found = [each for each in readings if each.number == number], _found(claim)
        findings = {each.finding for each in own}
        against = [citing for place, citing in enumerate(found, 1) if own and place == own[0].against] or found
        for citing in found:
            if findings == {"supports"} and not was_typed(citing.quote, _code_behind(floor, citing)):
                citing.status = "checked"
            elif findings == {"contradicts"} and citing in against:
                citing.status = "contradicted"
        _settle(claim)


def _code_behind(floor: Floor, citing: Citing) -> str:
    """Returns the code whose output is the quoted source, if there is any."""
    result = floor.transcript.results.get(citing.source)
    return result.query if result and result.computed else ""


def _found(claim: Claim) -> list[Citing]:
    return [citing for citing in claim.citations if citing.found]


def _settle(claim: Claim) -> None:
    wrong_sum = not all(each.right for each in claim.sums)
    for citing in claim.citations:
        if wrong_sum and citing.status == "checked":
            citing.status = "unchecked"
    statuses = {citing.status for citing in claim.citations}
    if wrong_sum or "contradicted" in statuses:
        claim.status = "contradicted"
    else:
        claim.status = "checked" if "checked" in statuses else "unchecked"

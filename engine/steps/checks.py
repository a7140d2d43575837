"""Marks claims. Checked takes two things: code found the quotation, and a separate call found that it supports."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from engine.evidence.sums import recompute
from engine.prompts import Block, fenced, joined, prompt
from engine.record.turns import Citing, Claim, Status
from engine.replay.floor import Floor
from engine.speakers.schema import Answer, several
from engine.steps.seating import moderator
from engine.text.words import notice

_STATUS: dict[str, Status] = {"supports": "checked", "contradicts": "contradicted", "neither": "unchecked"}


class Reading(Answer):
    number: int
    finding: Literal["neither", "supports", "contradicts"]


class Readings(Answer):
    readings: list[Reading] = several("One for each numbered claim.", 1, 40)


async def check(floor: Floor, step: str, claims: Sequence[Claim]) -> None:
    """Fills in each claim's checks, with at most one model call for all of them."""
    library = floor.transcript.library
    found: list[tuple[Citing, Block]] = []
    for claim in claims:
        claim.sums = recompute(claim.text)
        for citing in claim.citations if library.sources else ():
            if citing.found or not (finding := await asyncio.to_thread(library.find, citing.source, citing.quote)):
                continue
            source = finding.source
            citing.named_source = "" if citing.source in (source.id, source.title, source.url) else citing.source
            citing.source, citing.found = source.id, True
            pair = [
                fenced("claim", floor.transcript.unnamed(claim.text), number=str(len(found) + 1)),
                fenced("passage", citing.quote, role="quotation"),
                fenced("passage", finding.passage, role="surroundings"),
            ]
            found.append((citing, joined(*pair, by="\n")))
    if found:
        readings = await _support(floor, f"{step}:check", joined(*(block for _, block in found)))
        for position, (citing, _) in enumerate(found, 1):
            findings = {each.finding for each in readings if each.number == position}
            citing.status = _STATUS[findings.pop()] if len(findings) == 1 else "unchecked"
    for claim in claims:
        _settle(claim)


async def _support(floor: Floor, step: str, claims: Block) -> list[Reading]:
    chair, answer = moderator(floor), None
    # A model too weak to argue is too weak to vouch for a quotation. What the thread shows was settled at the time.
    if step in floor.debate.steps if floor.playback.behind_thread else not chair.speaker.weak:
        answer = await floor.ask(step, chair, [claims, prompt("evidence.support")], Readings)
    if not answer and notice("check.failed") not in floor.notices:
        floor.notices.append(notice("check.failed"))
    return answer.readings if answer else []


def _settle(claim: Claim) -> None:
    wrong_sum = not all(each.right for each in claim.sums)
    for citing in claim.citations:
        citing.status = "unchecked" if wrong_sum and citing.status == "checked" else citing.status
    statuses = {citing.status for citing in claim.citations}
    if wrong_sum or "contradicted" in statuses:
        claim.status = "contradicted"
    else:
        claim.status = "checked" if "checked" in statuses else "unchecked"

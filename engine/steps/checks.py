"""Marks claims. Checked takes two things: code found the quotation, and a separate call found that it supports."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from engine.evidence.sums import recompute
from engine.prompts import prompt
from engine.record.turns import Citing, Claim, Status
from engine.replay.floor import Floor
from engine.replay.transcript import fenced
from engine.speakers.schema import Answer, several
from engine.steps.seating import moderator

_STATUS: dict[str, Status] = {"supports": "checked", "contradicts": "contradicted", "neither": "unchecked"}


class Reading(Answer):
    number: int
    finding: Literal["neither", "supports", "contradicts"]


class Readings(Answer):
    readings: list[Reading] = several("One for each numbered claim.", 1, 40)


async def check(floor: Floor, step: str, claims: Sequence[Claim]) -> None:
    """Fills in each claim's checks, with at most one model call for all of them."""
    found: list[tuple[Citing, str]] = []
    for claim in claims:
        claim.sums = recompute(claim.text)
        for citing in claim.citations if floor.record.library.sources else ():
            if citing.found or not (
                finding := await asyncio.to_thread(floor.record.library.find, citing.source, citing.quote)
            ):
                continue
            source, number = finding.source, str(len(found) + 1)
            citing.named_source = "" if citing.source in (source.id, source.title, source.url) else citing.source
            citing.source, citing.found = source.id, True
            pair = [
                fenced("claim", floor.record.unnamed(claim.text), number=number),
                fenced("passage", citing.quote, role="quotation"),
                fenced("passage", finding.passage, role="surroundings"),
            ]
            found.append((citing, "\n".join(pair)))
    if found:
        blocks = ["\n\n".join(text for _, text in found), prompt("evidence.support")]
        chair = moderator(floor)
        # A model too weak to argue is too weak to vouch for a quotation.
        answer = None if chair.speaker.weak else await floor.ask(f"{step}:check", chair, blocks, Readings)
        floor.notices += [] if answer or floor.say("check.failed") in floor.notices else [floor.say("check.failed")]
        for position, (citing, _) in enumerate(found, 1):
            findings = {each.finding for each in answer.readings if each.number == position} if answer else set()
            citing.status = _STATUS[findings.pop()] if len(findings) == 1 else "unchecked"
    for claim in claims:
        _settle(claim)


def _settle(claim: Claim) -> None:
    wrong_sum = not all(each.right for each in claim.sums)
    for citing in claim.citations:
        citing.status = "unchecked" if wrong_sum and citing.status == "checked" else citing.status
    statuses = {citing.status for citing in claim.citations}
    if wrong_sum or "contradicted" in statuses:
        claim.status = "contradicted"
    else:
        claim.status = "checked" if "checked" in statuses else "unchecked"

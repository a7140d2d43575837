"""The claim ledger of `cross-check`: sorting claims against the brief, and seeking evidence for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field

from engine.prompts import Prompts
from engine.record import events as ev
from engine.record.sections import Claims, Paragraph, Section
from engine.record.turns import Claim, Speech
from engine.replay.floor import Floor
from engine.replay.transcript import HELD, LEFT_OUT
from engine.speakers.schema import Answer, line, several
from engine.steps.checks import check_by_code, check_support
from engine.steps.research import research
from engine.steps.schemas import Citation, citings
from engine.steps.seats import moderator
from engine.text.words import Notice, notice

prompt = Prompts(__file__, "prompts.md")


class Sorted(Answer):
    claim: str = line("The claim's id.", 8)
    reason: str = line("Why it is sorted so, in a few words.", 100, optional=True)
    sorting: Literal["relevant", "to_check", "unclear", "out_of_scope", "changes_brief", "repeats"]
    effect: str = line("What it means for the decision if true.", 100, optional=True)
    decisive: bool = Field(False, description="Whether it could change the decision.")


class Dispute(Answer):
    claim: str = line("A claim's id.", 8)
    against: str = line("The id of the strongest opposing claim, by another speaker.", 8)

    def stands(self, claims: Mapping[str, Claim]) -> bool:
        live = all(each in claims and claims[each].sorting not in LEFT_OUT for each in (self.claim, self.against))
        return live and self.claim[0] != self.against[0]


class Miss(Answer):
    letter: str = line("The letter that the speaker's claim ids start with.", 1)
    issue: Literal["another question", "ignores a constraint", "no conclusion"]


class Sorting(Answer):
    claims: list[Sorted] = several("One for each new claim.", 1, 18)
    missed_the_question: list[Miss] = several("Speakers whose whole answer misses.", 0, 3)
    disputes: list[Dispute] = several("Open disagreements of fact that could change the decision.", 0, 3)
    only_preferences_remain: bool = False


class Backing(Answer):
    claim: str = line("The claim's id.", 8)
    citations: list[Citation] = several("Passages that confirm or refute it.", 0, 2)
    test: str = line("If only a test can settle it: what to run and what to look for.", 300, optional=True)


class Backings(Answer):
    claims: list[Backing] = several("One for each claim that you have something for.", 0, 8)


def live_claims(floor: Floor) -> dict[str, Claim]:
    spoken = floor.transcript.claims.values()
    return {claim.id: claim for claim in spoken if claim.sorting not in (*LEFT_OUT, HELD)}


async def sort_claims(floor: Floor, step: str, speeches: Sequence[Speech]) -> Sorting:
    """Sorts a round's claims before anyone else sees them. Nothing is deleted."""
    if not (fresh := {claim.id: claim for speech in speeches for claim in speech.claims}):
        return Sorting()
    blocks = floor.transcript.blocks(prompt("sort", ids=", ".join(fresh)))
    ids = list(live_claims(floor))
    sorting = await floor.require(f"{step}:sort", moderator(floor), blocks, Sorting, {"claim": ids, "against": ids})
    rows = {row.claim: row for row in sorting.claims}
    for claim in fresh.values():
        row = rows.get(claim.id) or Sorted(claim=claim.id, sorting="to_check")
        claim.sorting, claim.sorting_reason, claim.effect = row.sorting, row.reason, row.effect
    if aside := [claim.id for claim in fresh.values() if claim.sorting in (*LEFT_OUT, HELD)]:
        floor.notices.append(notice("cross_check.set_aside", count=len(aside)))
    return sorting


async def check_ledger(floor: Floor, *, search: bool) -> None:
    """Seeks evidence for every live claim that has none, those that all agree on too, and posts what it found."""
    if not (open_ := {name: claim for name, claim in live_claims(floor).items() if claim.status == "unchecked"}):
        return
    if search:
        await research(floor, "ledger", [moderator(floor)], open_points=[claim.text for claim in open_.values()][:8])
    blocks = floor.transcript.blocks(prompt("back", ids=", ".join(open_)))
    backings = await floor.ask("ledger", moderator(floor), blocks, Backings, {"claim": list(open_)})
    touched = {}
    for backing in backings.claims if backings else ():
        if (claim := open_.get(backing.claim)) and (backing.citations or backing.test):
            claim.citations += citings(backing.citations)
            claim.test = claim.test or backing.test
            touched[claim.id] = claim
    rows = list(touched.values())
    await check_by_code(floor, rows)
    await check_support(floor, "ledger")
    telling = sorted(rows, key=lambda claim: claim.status != "contradicted")[:4]
    sections: list[Section] = [Paragraph(text=checks_made(floor)), Claims(claims=telling)]
    await floor.post(ev.Reported(step="ledger", title=notice("cross_check.checks"), sections=sections, ledger=rows))


def checks_made(floor: Floor) -> Notice:
    claims = live_claims(floor).values()
    counts = Counter(claim.status for claim in claims)
    # One source cited by three models is one source.
    sources = {citing.source for claim in claims for citing in claim.citations if citing.status == "checked"}
    return notice(
        "cross_check.made",
        checked=counts["checked"],
        contradicted=counts["contradicted"],
        unchecked=counts["unchecked"],
        sources=len(sources),
        tests=sum(bool(claim.test) for claim in claims),
    )

"""A debate as one JSON document: what `--json`, the JSON export and the library return."""

from typing import Any

from pydantic import BaseModel

from engine.record import ballots as voting
from engine.record import events as ev
from engine.record.receipt import Receipt, receipt
from engine.record.state import Debate
from engine.record.turns import Brief, Citing, Claim, Speech
from engine.record.verdict import Verdict


class RoundResult(BaseModel):
    number: int
    title: str
    turns: list[Speech]


class CitationResult(Citing):
    claim: str
    title: str = ""
    url: str = ""


class Result(BaseModel):
    """`status` is `voting`, `decided` or `finished` for a debate that ran to its end."""

    format: int = 1
    id: str
    question: str
    mode: str | None
    status: str
    brief: Brief | None
    context: list[dict[str, str]]
    rounds: list[RoundResult]
    verdict: Verdict | None
    citations: list[CitationResult]
    ledger: list[Claim]
    sources: list[dict[str, str]]
    notes: list[str]
    documents: dict[str, str]
    ballots: list[dict[str, Any]]
    outcome: dict[str, Any] | None
    errors: list[str]
    receipt: Receipt


def result(debate: Debate) -> Result:
    sources, claims = {source.id: source for source in debate.sources}, list(debate.claims.values())
    citations = []
    for claim in claims:
        for citing in claim.citations:
            where = sources[citing.source].model_dump(include={"title", "url"}) if citing.found else {}
            citations.append(CitationResult(claim=claim.id, **citing.model_dump(), **where))
    failed = debate.last(ev.Failed) if debate.phase == "failed" else None
    return Result(
        id=debate.id,
        question=debate.question,
        mode=debate.mode,
        status=debate.phase,
        brief=debate.brief,
        context=[
            {"by": str(each.by), "kind": each.kind, "text": each.text, "claim": each.claim}
            for each in debate.all(ev.PersonSpoke)
        ],
        rounds=[RoundResult(number=each.number, title=each.title, turns=each.speeches) for each in debate.rounds],
        verdict=debate.verdict,
        citations=citations,
        ledger=claims,
        sources=[source.model_dump(exclude={"text"}) for source in sources.values()],
        notes=[*debate.opened.notes, *(note for read in debate.all(ev.SourcesRead) for note in read.notes)],
        documents=debate.documents,
        ballots=[_ballot(debate, ballot) for ballot in voting.ballots(debate)],
        outcome=_outcome(debate),
        errors=list(dict.fromkeys(failure.told(debate.say) for failure in failed.failures)) if failed else [],
        receipt=receipt(debate),
    )


def _ballot(debate: Debate, ballot: voting.Ballot) -> dict[str, Any]:
    described = {"id": ballot.id, "question": ballot.question, "choices": ballot.choices}
    if voting.sealed(debate):
        return described | {"counts": None, "votes": None}
    count = voting.tally(debate, ballot)
    votes = [
        {"voter": None if debate.options.anonymous else str(vote.voter), "choice": vote.choice, "reason": vote.reason}
        for vote in sorted(count.votes, key=lambda vote: (vote.choice, vote.reason))  # order would tell who
    ]
    return described | {"counts": dict(count.counts), "votes": votes}


def _outcome(debate: Debate) -> dict[str, Any] | None:
    if (outcome := voting.outcome(debate)) is None:
        return None
    sentence = next((each.sentence for each in reversed(debate.all(ev.Settled)) if each.sentence), "")
    return {"vote": outcome.vote, "choice": outcome.label or None, "overruled": outcome.overruled, "sentence": sentence}

"""A debate as one JSON document: what `--json`, the JSON export and the library return."""

from typing import Any

from pydantic import BaseModel

from engine.record import ballots as voting
from engine.record import events as ev
from engine.record.action_plans import lacks_a_reason, team_reasons
from engine.record.decision import decision
from engine.record.options import Person
from engine.record.receipt import Receipt, receipt
from engine.record.sources import transcription_step
from engine.record.state import Debate
from engine.record.turns import Brief, Citing, Claim, Speech
from engine.record.verdict import Verdict
from engine.record.writer import Writer
from engine.text.dates import day_of
from engine.text.words import Notice, Text, Words, notice


class RoundResult(BaseModel):
    number: int
    title: str
    turns: list[Speech]


class CitationResult(Citing):
    claim: str
    title: str = ""
    url: str = ""


class Result(BaseModel):
    """A whole debate. `status` is `voting`, `decided` or `finished` for one that ran to its end."""

    format: int = 2  # of this document, not of the journal
    id: str
    question: str
    mode: str | None
    status: str
    brief: Brief | None
    context: list[dict[str, str]]
    rounds: list[RoundResult]
    verdict: Verdict | None
    open_questions: list[str]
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
    say = Words(debate.language)
    failures = debate.failed.failures if debate.failed else []
    return Result(
        id=debate.id,
        question=debate.question,
        mode=debate.mode,
        status=debate.phase,
        brief=_in_words(say, debate.brief),
        context=[
            {"by": str(each.by), "kind": each.kind, "text": each.text, "claim": each.claim} for each in debate.additions
        ],
        rounds=[_round(say, debate, closed) for closed in debate.rounds],
        verdict=_verdict(say, debate, debate.verdict) if debate.verdict else None,
        open_questions=debate.unanswered,
        citations=_citations(debate),
        ledger=list(debate.claims.values()),
        sources=[each.model_dump(include={"id", "title", "url", "origin"}) for each in debate.sources + debate.derived],
        notes=[say.text(note) for note in _notes(debate)],
        documents=Writer(debate).documents(),
        ballots=[_ballot(say, debate, ballot) for ballot in voting.ballots(debate)],
        outcome=_outcome(say, debate),
        errors=list(dict.fromkeys(failure.told(say) for failure in failures)),
        receipt=receipt(debate),
    )


def _notes(debate: Debate) -> list[Text]:
    """Collects what Moot noted about the materials, such as what it could not read."""
    notes = [
        *debate.opened.notes,
        *debate.recalled.notes,
        *(note for read in debate.all(ev.SourcesRead) for note in read.notes),
    ]
    for ran in debate.all(ev.ToolRan):
        notes += [note for note in ran.result.notes if note not in notes]
    notes += [note for spoke in debate.additions for note in spoke.notes]
    for source in debate.sources:
        if (step := debate.steps.get(transcription_step(source.digest))) and step.failure:
            notes.append(notice("material.untranscribed", name=source.title, why=step.failure.notice))
    for shown in debate.shown:
        notes += [each for each in shown.notices if getattr(each, "key", "") == "material.figures_differ"]
    return notes


def _round(say: Words, debate: Debate, closed: ev.RoundClosed) -> RoundResult:
    turns = _in_words(say, debate.as_checked(closed.speeches))
    return RoundResult(number=closed.number, title=say.text(closed.title), turns=turns)


def _verdict(say: Words, debate: Debate, verdict: Verdict) -> Verdict:
    written: Verdict = _in_words(say, verdict.model_copy(update={"caveats": debate.caveats(verdict)}))
    return written


def _in_words(say: Words, value: object) -> Any:
    """Copies a value, with every notice in it written out as a sentence, and without the ids of unnamed writers."""
    if isinstance(value, Person) and value.is_unnamed:
        return Person(id="", name=value.name)
    if isinstance(value, Notice):
        return say.text(value)
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _in_words(say, field) for name, field in value})
    if isinstance(value, list):
        return [_in_words(say, each) for each in value]
    return value


def _citations(debate: Debate) -> list[CitationResult]:
    sources = debate.citable
    citations = []
    for claim in debate.claims.values():
        for citing in claim.citations:
            where = sources[citing.source].model_dump(include={"title", "url"}) if citing.found else {}
            citations.append(CitationResult(claim=claim.id, **citing.model_dump(), **where))
    return citations


def _ballot(say: Words, debate: Debate, ballot: voting.Ballot) -> dict[str, Any]:
    choices = {choice: say.text(label) for choice, label in ballot.choices.items()}
    described = {"id": ballot.id, "question": say.text(ballot.question), "choices": choices}
    if voting.sealed(debate):
        return described | {"counts": None, "conditional": None, "votes": None, "advice": None, "uncounted": None}
    count = voting.tally(debate, ballot)
    return described | {
        "counts": dict(count.counts),
        "conditional": dict(count.conditional),
        "votes": _votes(debate, count, count.votes),
        "advice": _votes(debate, count, count.advice),
        "uncounted": _votes(debate, count, count.uncounted),
    }


def _votes(debate: Debate, count: voting.Tally, votes: list[ev.VoteCast]) -> list[dict[str, Any]]:
    described = []
    for vote in sorted(votes, key=lambda vote: (vote.choice, vote.reason)):
        written = vote.model_dump(include={"choice", "reason", "condition"})
        described.append({"voter": _voter(debate, vote), **written, "earlier": vote.key in count.earlier})
    return described


def _voter(debate: Debate, vote: ev.VoteCast) -> str | None:
    return None if debate.options.anonymous else str(vote.voter)


def _outcome(say: Words, debate: Debate) -> dict[str, Any] | None:
    if (decided := decision(debate)) is None:
        return None
    outcome = decided.outcome
    return {
        "vote": outcome.vote,
        "choice": say.text(outcome.label) or None,
        "overruled": outcome.overruled,
        "sentence": outcome.last_word.sentence if outcome.last_word else "",
        "conditions": [{"voter": _voter(debate, vote), "text": vote.condition} for vote in outcome.conditions],
        "reasons": [{"by": each.by and str(each.by), "text": each.text} for each in team_reasons(debate, outcome)],
        "reason_missing": lacks_a_reason(debate, outcome),
        "plan": decided.plan.state,
        "steps": decided.plan.steps,
        "holds_if": decided.plan.conditions,
        "failed_conditions": [premise.text for premise in decided.broken],
        "owner": str(decided.owner) if decided.is_tracked else None,
        "due": day_of(decided.due) if decided.due else None,
        "review": _review(decided.review) if decided.review else None,
        "superseded_by": _related(decided.superseded_by) if decided.superseded_by else None,
        "supersedes": [_related(each) for each in decided.supersedes],
        "awaits_agreement": [_related(each) for each in decided.awaits_agreement],
        "turned_down": [_related(each) for each in decided.turned_down],
    }


def _related(other: ev.Rival) -> dict[str, str]:
    return other.model_dump(include={"id", "choice", "url"})


def _review(review: ev.Reviewed) -> dict[str, str]:
    return {"progress": review.progress, "note": review.note, "by": str(review.by), "date": day_of(review.at)}

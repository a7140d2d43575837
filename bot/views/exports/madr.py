"""The decision as a MADR 4 record. Its headings and set phrases are the format's, so they stay English."""

import re
from collections.abc import Iterable

from bot.views.dates import day_of
from bot.views.exports.transcript import front_matter
from bot.views.verdict import receipt_part
from bot.views.votes import ballot_parts, outcome_parts
from bot.views.words import words_for
from engine.record import ballots
from engine.record.events import PersonSpoke, Reopened
from engine.record.receipt import receipt
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.markdown import escape, markdown
from engine.text.parts import link, part, prose, section
from engine.text.plain import clip


def _list(items: Iterable[str], lead: str = "") -> list[str]:
    return [f"* {lead}{escape(' '.join((_run_on(item) if lead else item).split()))}" for item in items if item]


def _run_on(sentence: str) -> str:
    """For after "because". Only words that cannot be names lose their capital."""
    return re.sub(r"^(?:It|Its|The|This|That|There|An?|We|Our|Most|No|One)\b", lambda word: word[0].lower(), sentence)


def madr(debate: Debate) -> str:
    verdict, brief, outcome, say = debate.verdict, debate.brief, ballots.outcome(debate), words_for(debate)
    assert verdict and brief
    accepted = bool(outcome and outcome.choice not in ("", ballots.DEFER))
    chosen = say.text(outcome.label) if outcome and accepted else verdict.choice
    secret = debate.options.anonymous or ballots.sealed(debate)
    voters = [] if secret else sorted(str(vote.voter) for vote in debate.votes[ballots.DECISION].values())
    fields = {
        "status": "accepted" if accepted else "proposed",
        "date": day_of(debate.events[-1].at),
        "decision-makers": voters or [str(debate.opened.asker)],
        "consulted": sorted(
            {seat.model or seat.speaker for seat in receipt(debate).seats}
            | {str(each.by) for each in debate.all(PersonSpoke)}
        ),
    }
    because = (
        "the team chose it over the models' recommendation."
        if chosen != verdict.choice
        else " ".join(verdict.reasons or [verdict.decision])
    )
    decided = (
        f'Chosen option: "{escape(chosen)}", because {escape(_run_on(because))}' if chosen else escape(verdict.decision)
    )
    weighed = {
        each.option: _list(each.pros, "Good, because ") + _list(each.cons, "Bad, because ") for each in verdict.options
    }
    context = prose("text", debate.question) + [
        each for fact in [*brief.context, *brief.assumptions] for each in prose("bullet", fact)
    ]
    context += [each for spoke in debate.all(PersonSpoke) for each in prose("bullet", spoke.text, f"{spoke.by}: ")]
    vote = outcome_parts(debate) if outcome else [part("text", say("status.voting"))]
    more = section(
        say("card.recommendation"), [Writer(debate).recommendation(verdict), *map(say.text, verdict.caveats)]
    )
    more += [each for ballot in ballots.ballots(debate)[:-1] for each in ballot_parts(debate, ballot)]
    more += section(say("verdict.follow_ups"), verdict.follow_ups) + section(
        say("button.reopen"), [each.child for each in debate.all(Reopened)]
    )
    more += [
        part("bullet", f"{say('verdict.references')}: ", link(source.title, source.url)) for source in debate.sources
    ] + [receipt_part(debate)]
    conditions = verdict.conditions if chosen == verdict.choice else []
    sections = {
        "## Context and Problem Statement": [markdown(context)],
        "## Decision Drivers": _list([*brief.constraints, *brief.criteria]),
        "## Considered Options": _list(verdict.alternatives),
        "## Decision Outcome": [decided, "", markdown(vote)],
        "### Consequences": weighed.get(chosen, []),
        "### Confirmation": _list([*conditions, say("verdict.review", days=verdict.review_in_days)]),
        "## Pros and Cons of the Options": [
            f"### {escape(name)}\n\n" + "\n".join(lines) + "\n" for name, lines in weighed.items()
        ],
        "## More Information": [markdown(more)],
    }
    body = [f"{heading}\n\n" + "\n".join(lines).strip() for heading, lines in sections.items() if lines]
    return front_matter(fields) + "\n\n".join([f"# {escape(clip(brief.decision, 200))}", *body]) + "\n"

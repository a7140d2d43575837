"""The decision as a MADR 4 record. Its headings and front matter are the format's, so they stay English."""

from collections.abc import Iterable

from bot.views.action_plans import follow_through, plan_parts
from bot.views.chart import caption
from bot.views.exports.transcript import front_matter
from bot.views.outcome import answer_was_set_aside, decision_parts, other_votes
from bot.views.private_answers import open_question_parts
from bot.views.team_input import history, since_the_decision
from bot.views.thread import other_posts
from bot.views.verdict import link_parts, receipt_part, warnings_of
from bot.views.votes import ballot_parts, counts
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.receipt import receipt
from engine.record.state import Debate
from engine.record.turns import Brief
from engine.record.verdict import Verdict
from engine.text.dates import day_of
from engine.text.markdown import escape, markdown
from engine.text.parts import Part, bold, link, part, prose, section
from engine.text.plain import clip
from engine.text.prose import from_markdown
from engine.text.words import Words


def madr(debate: Debate) -> str:
    verdict = debate.verdict
    brief = debate.brief
    outcome = ballots.outcome(debate)
    assert verdict and brief
    accepted = outcome.course if outcome else ""
    sections = {
        "Decision Outcome": markdown(_outcome(debate, verdict, accepted)),
        "Context and Problem Statement": markdown(_context(debate, brief)),
        "Decision Drivers": _list([*brief.constraints, *brief.criteria]),
        "Considered Options": _options(words_for(debate), verdict),
        "Confirmation": _confirmation(debate, verdict),
        "More Information": markdown(_more(debate, verdict)),
    }
    body = [f"## {heading}\n\n{text.strip()}" for heading, text in sections.items() if text.strip()]
    title = f"# {escape(clip(brief.decision, 200))}"
    return front_matter(_properties(debate, bool(accepted))) + "\n\n".join([title, *body]) + "\n"


def _properties(debate: Debate, accepted: bool) -> dict[str, object]:
    secret = debate.options.anonymous or ballots.sealed(debate)
    count = ballots.tally(debate, ballots.ballots(debate)[-1])
    voters = [] if secret else sorted(str(vote.voter) for vote in count.votes)
    advisers = set() if secret else {str(vote.voter) for vote in count.advice}
    outcome = ballots.outcome(debate)
    if outcome and outcome.chosen and str(outcome.chosen.by) not in voters:
        voters.append(str(outcome.chosen.by))
    models = {seat.model or seat.speaker for seat in receipt(debate).seats}
    return {
        "status": _status(debate, accepted),
        "date": day_of(debate.events[-1].at),
        "decision-makers": voters or ([] if debate.opened.by_a_guest else [str(debate.opened.asker)]),
        "consulted": sorted(models | advisers | {str(each.by) for each in debate.additions if not each.by.is_unnamed}),
    }


def _status(debate: Debate, accepted: bool) -> str:
    decided = decision(debate)
    if decided and decided.superseded_by:
        return f"superseded by moot-{decided.superseded_by.id}"
    if decided and decided.turned_down:
        return "rejected"
    return "accepted" if accepted and not (decided and decided.awaits_agreement) else "proposed"


def _answer(debate: Debate, verdict: Verdict) -> list[Part]:
    say = words_for(debate)
    answer = from_markdown(verdict.answer or "\n\n".join([verdict.decision, *verdict.reasons]))
    if verdict.chart:
        answer.append(caption(verdict.chart))
    answer += link_parts(say, verdict)
    answer += [part("text", f"⚠ {say.text(caveat)}") for caveat in warnings_of(debate, verdict)]
    return answer + _revision(debate, verdict)


def _outcome(debate: Debate, verdict: Verdict, accepted: str) -> list[Part]:
    say = words_for(debate)
    answer = [] if answer_was_set_aside(debate) else _answer(debate, verdict)
    if debate.phase != "decided":
        return [*answer, part("text", say("record.vote_open"))]
    title, *vote = [*decision_parts(debate), *other_votes(debate)]
    if accepted:
        title = part("text", say("record.chosen", option=accepted, tally=counts(debate, ballots.ballots(debate)[-1])))
    return [title, *answer, *vote]


def _revision(debate: Debate, verdict: Verdict) -> list[Part]:
    if not debate.answer_was_revised:
        return []
    say = words_for(debate)
    first = debate.verdicts[0].choice
    since = next(
        each
        for each in debate.all(ev.Revised)
        if each.verdict and (each.verdict.choice, each.verdict.answer) == (verdict.choice, verdict.answer)
    )
    told = [say("record.revised", date=day_of(since.at))]
    if first and first != verdict.choice:
        told.append(say("record.first_choice", option=first))
    return [part("text", " ".join(told))]


def _context(debate: Debate, brief: Brief) -> list[Part]:
    """Writes the question, its facts and its sources. What was corrected stands apart, under the changes."""
    say = words_for(debate)
    parts = prose("text", brief.question or debate.question)
    entered = {change.said for change in brief.changes}
    for fact in brief.context if brief.changes else ():
        parts += prose("bullet", fact)
    for spoke in debate.additions:
        if spoke.key not in entered and spoke.text and not spoke.message:
            parts += prose("bullet", spoke.text, f"{spoke.by}: ")
    if debate.sources:
        parts.append(part("text", bold(say("record.sources"))))
        parts += [part("bullet", link(source.title, source.url)) for source in debate.sources]
    return parts + section(say("brief.assumed"), brief.assumptions) + open_question_parts(debate) + history(say, brief)


def _options(say: Words, verdict: Verdict) -> str:
    weighed = {each.option: each for each in verdict.options}
    lines = []
    for option in verdict.alternatives:
        lines.append(f"* {escape(option)}")
        if weighing := weighed.get(option):
            lines += [f"  * {say('record.good')}: {_line(each)}" for each in weighing.pros if each]
            lines += [f"  * {say('record.bad')}: {_line(each)}" for each in weighing.cons if each]
    return "\n".join(lines)


def _confirmation(debate: Debate, verdict: Verdict) -> str:
    """Writes how the decision is followed up or, while there is none, how the models would follow up theirs."""
    say = words_for(debate)
    outcome = ballots.outcome(debate)
    if outcome and outcome.choice:
        return markdown([*plan_parts(debate), *follow_through(debate)])
    parts = section(say("verdict.conditions"), verdict.conditions)
    parts += section(say("verdict.follow_ups"), verdict.follow_ups)
    return markdown([*parts, part("text", say("verdict.review", days=verdict.review_in_days))])


def _more(debate: Debate, verdict: Verdict) -> list[Part]:
    parts = []
    if answer_was_set_aside(debate):
        parts += [part("text", bold(words_for(debate)("report.answer"))), *_answer(debate, verdict)]
    parts += [each for ballot in ballots.ballots(debate)[:-1] for each in ballot_parts(debate, ballot)]
    parts += section(words_for(debate)("record.again"), [each.child for each in debate.all(ev.Reopened)])
    return [*parts, *since_the_decision(debate), *other_posts(debate), receipt_part(debate)]


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"* {_line(item)}" for item in items if item)


def _line(text: str) -> str:
    return escape(" ".join(text.split()))

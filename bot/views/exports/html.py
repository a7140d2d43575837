"""The HTML report: one self-contained page, with no script and nothing to fetch."""

import base64
import logging
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from bot.views.action_plans import follow_through, plan_parts
from bot.views.chart import alt_text, caption, start_drawing
from bot.views.ledger import ledger
from bot.views.outcome import answer_was_set_aside, decision_parts
from bot.views.post_kinds import kind_of
from bot.views.private_answers import open_question_parts
from bot.views.team_input import addition_parts, history, since_the_decision
from bot.views.thread import other_posts
from bot.views.verdict import answer_parts, receipt_part
from bot.views.votes import labels, reasons
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.turns import Brief
from engine.record.verdict import Chart
from engine.record.writer import Writer
from engine.text.dates import day_of
from engine.text.parts import Part

if TYPE_CHECKING:
    from jinja2 import Template

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Vote:
    question: str
    bars: list[tuple[str, int]]
    total: int
    reasons: list[Part]


@dataclass(frozen=True)
class _Figure:
    caption: Part  # whose place it takes
    png: str  # in Base64
    alt: str
    words: str


@cache
def _template() -> "Template":
    from jinja2 import Environment

    source = (files("bot.views.exports") / "report.html").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)


def html_report(debate: Debate) -> str:
    say = words_for(debate)
    verdict = debate.verdict
    return _template().render(
        debate=debate,
        say=say,
        title=debate.brief.decision if debate.brief else debate.question,
        date=day_of(debate.opened.at),
        answer=[*answer_parts(debate, verdict), *open_question_parts(debate)] if verdict else [],
        figure=_figure(verdict.chart) if verdict and verdict.chart else None,
        outcome=[*decision_parts(debate), *plan_parts(debate), *follow_through(debate)]
        if debate.phase == "decided"
        else [],
        set_aside=answer_was_set_aside(debate),
        scores=verdict.scores if verdict else {},
        votes=[] if ballots.sealed(debate) else [_vote(debate, ballot) for ballot in ballots.ballots(debate)[::-1]],
        sealed=ballots.sealed(debate),
        added=_from_the_team(debate) + other_posts(debate),
        record=_record(debate),
        receipt=[receipt_part(debate)],
    )


def _outcome(debate: Debate) -> list[Part]:
    return [*decision_parts(debate), *plan_parts(debate), *follow_through(debate)]


def _figure(chart: Chart) -> _Figure | None:
    try:
        drawing = start_drawing(chart).result()
    except Exception as error:  # the report is worth having with the caption alone
        log.warning("a picture is left out: %s", type(error).__name__)
        return None
    return _Figure(caption(chart), base64.b64encode(drawing.png).decode(), alt_text(chart), drawing.words)


def _vote(debate: Debate, ballot: ballots.Ballot) -> _Vote:
    say = words_for(debate)
    count = ballots.tally(debate, ballot)
    bars = []
    for choice, label in labels(say, ballot).items():
        if choice in ballot.stances:
            label = f"{label}: {say.text(ballot.stances[choice])}"
        if conditional := count.conditional[choice]:
            label = f"{label} ({say('vote.conditional', count=conditional)})"
        if choice in ballot.choices or count.counts[choice]:
            bars.append((label, count.counts[choice]))
    return _Vote(say.text(ballot.question), bars, max(1, len(count.votes)), reasons(debate, ballot, count.votes))


def _from_the_team(debate: Debate) -> list[Part]:
    brief = debate.brief or Brief(decision="")
    entered = {change.said for change in brief.changes}
    others = [each for spoke in debate.additions if spoke.key not in entered for each in addition_parts(debate, spoke)]
    return [*history(words_for(debate), brief), *others, *since_the_decision(debate)]


def _record(debate: Debate) -> list[tuple[str, list[Part]]]:
    """Lists the sections that the page folds away, each with its title."""
    say = words_for(debate)
    folded = []
    for shown in debate.shown:
        heading, *body = kind_of(shown).details(debate, shown)
        folded.append((heading.text, body))
    if debate.verdict and debate.verdict.answer:
        title = say("report.details" if answer_was_set_aside(debate) else "verdict.details")
        folded.append((title, Writer(debate).verdict(debate.verdict)))
    if (ruled := debate.last(ev.Ruled)) and debate.answer_was_revised:
        folded.append((say("report.first_answer"), answer_parts(debate, ruled.verdict)))
    return [*folded, (say("button.evidence"), ledger(debate, say))]

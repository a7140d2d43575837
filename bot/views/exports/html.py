"""One self-contained page: no script, and nothing to fetch."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, Template

from bot.views.dates import day_of
from bot.views.exports import argument_map
from bot.views.ledger import ledger
from bot.views.rounds import shown_parts, title_of
from bot.views.verdict import receipt_part
from bot.views.votes import labels, outcome_parts, reasons
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.writer import MARKS, Writer


@cache
def _template() -> Template:
    source = (files("bot.views.exports") / "report.html").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)


def html_report(debate: Debate) -> str:
    say, verdict, votes = words_for(debate), debate.verdict, []
    for ballot in [] if ballots.sealed(debate) else ballots.ballots(debate)[::-1]:
        count = ballots.tally(debate, ballot)
        bars = [
            (label, count.counts[choice])
            for choice, label in labels(say, ballot).items()
            if choice in ballot.choices or count.counts[choice]
        ]
        votes.append((say.text(ballot.question), bars, max(1, len(count.votes)), reasons(debate, ballot, count.votes)))
    rounds = [(title_of(debate, each), shown_parts(debate, each, whole=True)) for each in debate.shown]
    return _template().render(
        debate=debate,
        say=say,
        date=day_of(debate.opened.at),
        outcome=outcome_parts(debate, brief=True) if debate.phase == "decided" else [],
        verdict=Writer(debate).verdict(verdict) if verdict else [],
        scores=verdict.scores if verdict else {},
        votes=votes,
        sealed=ballots.sealed(debate),
        picture=argument_map.lay_out(debate),
        layout=argument_map,
        marks=MARKS,
        added=debate.all(ev.PersonSpoke),
        rounds=rounds,
        ledger=ledger(debate, say),
        receipt=[receipt_part(debate)],
    )

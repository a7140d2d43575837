"""One self-contained page: no script, and nothing to fetch."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, Template

from bot.views.dates import day_of
from bot.views.evidence import ledger
from bot.views.exports import argument_map
from bot.views.votes import labels, outcome_parts, reasons
from engine.record import ballots, show
from engine.record import events as ev
from engine.record.receipt import receipt
from engine.record.state import Debate


@cache
def _template() -> Template:
    source = (files("bot.views.exports") / "report.html").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)


def html_report(debate: Debate) -> str:
    say, verdict, votes = debate.say, debate.verdict, []
    for ballot in [] if ballots.sealed(debate) else ballots.ballots(debate)[::-1]:
        count = ballots.tally(debate, ballot)
        bars = [
            (label, count.counts[choice])
            for choice, label in labels(say, ballot).items()
            if choice in ballot.choices or count.counts[choice]
        ]
        votes.append((ballot.question, bars, max(1, len(count.votes)), reasons(debate, ballot, count.votes, 10_000)))
    rounds = [
        (each.title, each.parts if not each.speeches else show.speeches(say, each.speeches, debate.sources, whole=True))
        for each in debate.all(ev.RoundClosed)
    ]
    return _template().render(
        debate=debate,
        say=say,
        date=day_of(debate.opened.at),
        outcome=outcome_parts(debate, brief=True) if debate.phase == "decided" else [],
        verdict=show.verdict(say, verdict) if verdict else [],
        scores=verdict.scores if verdict else {},
        votes=votes,
        sealed=ballots.sealed(debate),
        picture=argument_map.lay_out(debate),
        layout=argument_map,
        marks=show.MARKS,
        added=debate.all(ev.PersonSpoke),
        rounds=rounds,
        ledger=ledger(debate, say),
        receipt=[show.receipt(say, receipt(debate))],
    )

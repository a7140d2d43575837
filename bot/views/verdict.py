"""The verdict, and what it cost."""

from bot.views.words import words_for
from engine.record import events as ev
from engine.record.receipt import receipt
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.parts import Part, part


def verdict_parts(debate: Debate, ruled: ev.Ruled) -> list[Part]:
    say = words_for(debate)
    parts = Writer(debate).verdict(ruled.verdict)
    if late := [str(each.by) for each in debate.all(ev.PersonSpoke)[ruled.heard :] if each.at <= ruled.at]:
        parts.append(part("text", f"⚠ {say('verdict.late', names=late)}"))
    return parts


def receipt_part(debate: Debate) -> Part:
    say, spent = words_for(debate), receipt(debate)
    facts = [
        spent.mode or "",
        say("receipt.rounds", run=spent.rounds_run, allowed=spent.rounds_allowed),
        say("receipt.calls", calls=spent.calls, chair=spent.moderator_calls),
        say("receipt.tokens", read=f"{spent.input_tokens:,}", written=f"{spent.output_tokens:,}"),
    ]
    if spent.uncounted_calls:
        facts.append(say("receipt.uncounted", count=spent.uncounted_calls))
    if spent.failures:
        facts.append(say("receipt.failures", count=spent.failures))
    facts.append(say("receipt.no_price") if spent.cost_usd is None else f"${spent.cost_usd:.3f}")
    seats: dict[str, list[str]] = {}
    for seat in spent.seats:
        seats.setdefault(seat.model or seat.speaker, []).append(seat.seat)
    facts += [f"{', '.join(names)}: {model}" for model, names in seats.items()]
    return part("note", " · ".join(filter(None, facts)))

"""The verdict, and what it cost."""

from bot.views.rounds import news
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.receipt import Receipt, receipt
from engine.record.state import Debate
from engine.record.verdict import Verdict
from engine.record.writer import Writer
from engine.text.parts import Part, part, prose
from engine.text.prose import from_markdown
from engine.text.words import Text, Words

NO_WARNINGS = ("round.heard", "material.read")


def warnings_of(debate: Debate, verdict: Verdict) -> list[Text]:
    return [each for each in news(debate.caveats(verdict)) if isinstance(each, str) or each.key not in NO_WARNINGS]


def answer_parts(debate: Debate, verdict: Verdict) -> list[Part]:
    """The answer, one line on what the debate did, and any warning."""
    say = words_for(debate)
    if not verdict.answer:
        return Writer(debate).verdict(verdict)
    effect = [say.text(each) for each in verdict.effect]
    if verdict.tally:
        counted = " · ".join(f"{option} {count}" for option, count in verdict.tally.items())
        effect.append(f"{say('verdict.tally')}: {counted}")
    warnings = warnings_of(debate, verdict)
    effect += [say.text(each) for each in news(verdict.caveats) if each not in warnings]
    parts = [*from_markdown(verdict.answer), *prose("note", " ".join(effect))]
    return parts + [part("text", f"⚠ {say.text(each)}") for each in warnings]


def verdict_parts(debate: Debate, ruled: ev.Ruled, *, whole: bool) -> list[Part]:
    say = words_for(debate)
    parts = answer_parts(debate, ruled.verdict)
    unheard = [each for each in debate.spoken[ruled.heard :] if not (each.to_weigh or each.withdrawn)]
    if late := [str(each.by) for each in unheard if each.at <= ruled.at]:
        parts.append(part("text", f"⚠ {say('verdict.late', names=late)}"))
    if debate.answer_was_revised:
        parts.insert(0, part("text", f"⚠ {say('verdict.superseded')}"))
    if not ruled.verdict.answer:
        return [*parts, receipt_part(debate)]
    return [*parts, *verdict_details(debate, ruled.verdict)] if whole else [*parts, _cost(debate)]


def verdict_details(debate: Debate, verdict: Verdict) -> list[Part]:
    heading = part("heading", words_for(debate)("verdict.details"))
    return [heading, *Writer(debate).verdict(verdict), receipt_part(debate)]


def _cost(debate: Debate) -> Part:
    say, spent = words_for(debate), receipt(debate)
    return part("note", say("receipt.cost", calls=spent.calls, cost=_dollars(say, spent)))


def _dollars(say: Words, spent: Receipt) -> str:
    if spent.cost_usd is None:
        return say("receipt.no_price")
    return f"{'≥ ' if spent.interrupted_calls else ''}${spent.cost_usd:.3f}"


def receipt_part(debate: Debate) -> Part:
    say, spent = words_for(debate), receipt(debate)
    facts = [
        spent.mode or "",
        say("receipt.rounds", run=spent.rounds_run, allowed=spent.rounds_allowed),
        say("receipt.calls", calls=spent.calls, chair=spent.moderator_calls),
        say("receipt.tokens", read=f"{spent.input_tokens:,}", written=f"{spent.output_tokens:,}"),
    ]
    if spent.cache_read_tokens or spent.cache_write_tokens:
        read, written = f"{spent.cache_read_tokens:,}", f"{spent.cache_write_tokens:,}"
        facts.append(say("receipt.cached", read=read, written=written))
    if spent.thinking_tokens:
        facts.append(say("receipt.thinking", count=f"{spent.thinking_tokens:,}"))
    if uncounted := spent.uncounted_calls - spent.interrupted_calls:
        facts.append(say("receipt.uncounted", count=uncounted))
    if spent.interrupted_calls:
        facts.append(say("receipt.interrupted", count=spent.interrupted_calls))
    if spent.failures:
        facts.append(say("receipt.failures", count=spent.failures))
    facts.append(_dollars(say, spent))
    seats: dict[str, list[str]] = {}
    for seat in spent.seats:
        seats.setdefault(seat.model or seat.speaker, []).append(seat.seat)
    facts += [f"{', '.join(names)}: {model}" for model, names in seats.items()]
    return part("note", " · ".join(filter(None, facts)))

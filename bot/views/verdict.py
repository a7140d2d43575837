"""How a debate ends: its verdict or its failure, and what it cost."""

import re

from bot.views.actions import Action, Verb
from bot.views.chart import caption
from bot.views.posts import Button, button, export_menu
from bot.views.private_answers import open_question_buttons, open_question_parts
from bot.views.rounds import news
from bot.views.words import words_for
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.receipt import Receipt, receipt
from engine.record.state import Debate
from engine.record.verdict import Verdict
from engine.record.writer import Writer
from engine.text.parts import Part, Span, link, part, prose
from engine.text.plain import clip
from engine.text.prose import from_markdown
from engine.text.words import Text, Words

NO_WARNINGS = ("round.heard", "material.read")


def warnings_of(debate: Debate, verdict: Verdict) -> list[Text]:
    return [each for each in news(debate.caveats(verdict)) if isinstance(each, str) or each.key not in NO_WARNINGS]


def answer_parts(debate: Debate, verdict: Verdict) -> list[Part]:
    """Writes the answer, one line on what the debate changed, and any warning."""
    say = words_for(debate)
    if not verdict.answer:
        return Writer(debate).verdict(verdict)
    effect = [say.text(each) for each in verdict.effect]
    if verdict.tally:
        counted = " · ".join(f"{option} {count}" for option, count in verdict.tally.items())
        effect.append(f"{say('verdict.tally')}: {counted}")
    warnings = warnings_of(debate, verdict)
    effect += [say.text(each) for each in news(verdict.caveats) if each not in warnings]
    chart = [caption(verdict.chart)] if verdict.chart else []
    parts = [*from_markdown(verdict.answer), *chart, *link_parts(say, verdict), *prose("note", " ".join(effect))]
    return parts + [part("text", f"⚠ {say.text(each)}") for each in warnings]


def link_parts(say: Words, verdict: Verdict) -> list[Part]:
    """Writes the links to what the answer rests on. A model wrote their titles, so each shows its host too."""
    spans = []
    for each in verdict.links:
        host = re.split(r"[/\\?#]", each.url)[2].rpartition("@")[2]
        spans += [Span(text=" · "), link(each.title, each.url), Span(text=f" ({host})")]
    return [part("text", f"{say('verdict.rests_on')}: ", spans[1:])] if spans else []


def verdict_parts(debate: Debate, ruled: ev.Ruled, *, whole: bool = False) -> list[Part]:
    say = words_for(debate)
    parts = [part("heading", say("verdict.title"))]
    if debate.answer_was_revised:
        parts.append(part("text", f"⚠ {say('verdict.superseded')}"))
    parts += [*answer_parts(debate, ruled.verdict), *open_question_parts(debate)]
    unheard = [each for each in debate.spoken[ruled.heard :] if not (each.to_weigh or each.withdrawn)]
    if late := [str(each.by) for each in unheard if each.at <= ruled.at]:
        parts.append(part("text", f"⚠ {say('verdict.late', names=late)}"))
    if not ruled.verdict.answer:
        return [*parts, receipt_part(debate)]
    return [*parts, *verdict_details(debate, ruled.verdict)] if whole else parts


def terminal_verdict_parts(debate: Debate, ruled: ev.Ruled) -> list[Part]:
    """Adds to the verdict what chat keeps behind buttons: the cost, and how to argue it out."""
    parts = verdict_parts(debate, ruled)
    if ruled.verdict.answer:
        parts.append(_cost(debate))
    if rivals := debate.rivals:
        parts.append(part("note", words_for(debate)("terminal.argue", option=rivals[1], id=debate.id)))
    return parts


def verdict_details(debate: Debate, verdict: Verdict) -> list[Part]:
    heading = part("heading", words_for(debate)("verdict.details"))
    return [heading, *Writer(debate).verdict(verdict), receipt_part(debate)]


def latest_details(debate: Debate, event: ev.Event) -> list[Part]:
    """Writes out the verdict as it stands now, whichever post's button was pressed."""
    return [*verdict_details(debate, debate.verdict), id_part(debate)] if debate.verdict else []


def id_part(debate: Debate) -> Part:
    return part("text", f"{words_for(debate)('card.id')}: ", Span(text=debate.id, style="code"))


def verdict_buttons(debate: Debate, ruled: ev.Ruled) -> list[Button]:
    details = button(debate, "button.details", Verb.DETAILS, ruled.key)
    return [*open_question_buttons(debate), *_go_further(debate), details]


def finished_buttons(debate: Debate, finished: ev.Finished) -> list[Button]:
    return [*_go_further(debate), *evidence_button(debate, finished)]


def evidence_button(debate: Debate, event: ev.Event) -> list[Button]:
    return [button(debate, "button.evidence", Verb.EVIDENCE)]


def result_menu(debate: Debate, event: ev.Event) -> list[Button]:
    return [button(debate, "button.ask", Verb.ASK), button(debate, "button.reopen", Verb.REOPEN), *export_menu(debate)]


def _go_further(debate: Debate) -> list[Button]:
    """Offers the longer debate, under a verdict that was reached without sides."""
    if debate.rivals:
        return [button(debate, "button.argue", Verb.ARGUE)]
    if (mode := all_modes().get(debate.plan.mode)) and mode.offers_full_debate:
        return [button(debate, "button.full_debate", Verb.DEEPEN, primary=True)]
    return []


def finished_parts(debate: Debate, finished: ev.Finished) -> list[Part]:
    return [part("text", words_for(debate)("card.finished")), receipt_part(debate)]


def failure_parts(debate: Debate, failed: ev.Failed) -> list[Part]:
    say = words_for(debate)
    causes = [part("text", cause) for cause in dict.fromkeys(failure.told(say) for failure in failed.failures)]
    if failed.absent:
        causes.append(part("text", say("card.absent", sides=[say.text(side) for side in failed.absent])))
    kept = say("card.kept_final") if failed.final else say("card.kept")
    return [part("heading", say("card.failed")), *causes, part("text", kept), receipt_part(debate)]


def failure_buttons(debate: Debate, failed: ev.Failed) -> list[Button]:
    """Offers the ways to go on, and each model that could take over from a failed moderator or judge."""
    buttons = ways_on(debate, failed)
    out = {failure.speaker for failure in failed.failures}
    for index, model in enumerate(debate.plan.lineup.models[:6]):
        if failed.replaceable and str(model) not in out:
            label = words_for(debate)("button.chair", model=clip(str(model), 50))
            buttons.append(Button(label, Action(Verb.RETRY, debate.id, str(index))))
    return buttons


def ways_on(debate: Debate, failed: ev.Failed) -> list[Button]:
    """Offers the buttons that take a stopped debate further."""
    if failed.final:
        return [button(debate, "button.again", Verb.AGAIN, primary=True)]
    buttons = [button(debate, "button.retry", Verb.RETRY, primary=True)]
    if failed.absent:
        buttons.append(button(debate, "button.go_on", Verb.GO_ON))
    return buttons


def _cost(debate: Debate) -> Part:
    say = words_for(debate)
    spent = receipt(debate)
    return part("note", say("receipt.cost", calls=spent.calls, cost=_dollars(say, spent)))


def _dollars(say: Words, spent: Receipt) -> str:
    if spent.cost_usd is None:
        return say("receipt.no_price")
    return f"{'≥ ' if spent.interrupted_calls else ''}${spent.cost_usd:.3f}"


def receipt_part(debate: Debate) -> Part:
    say = words_for(debate)
    spent = receipt(debate)
    facts = [
        spent.mode or "",
        say("receipt.rounds", run=spent.rounds_run, allowed=spent.rounds_allowed),
        say("receipt.calls", calls=spent.calls, chair=spent.moderator_calls),
        say("receipt.tokens", read=f"{spent.input_tokens:,}", written=f"{spent.output_tokens:,}"),
    ]
    if spent.cache_read_tokens or spent.cache_write_tokens:
        read = f"{spent.cache_read_tokens:,}"
        written = f"{spent.cache_write_tokens:,}"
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

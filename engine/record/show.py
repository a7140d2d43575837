"""Briefs, speeches and verdicts as the parts of a post."""

from collections.abc import Sequence

from engine.record.receipt import Receipt
from engine.record.sources import Source
from engine.record.turns import Brief, Claim, Speech
from engine.record.verdict import Verdict
from engine.text.parts import Part, bold, inline, link, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words

MARKS = {"checked": "✓", "contradicted": "✗", "unchecked": "?"}


def brief(say: Words, brief: Brief) -> list[Part]:
    return [
        *prose("text", brief.decision, strong=True),
        *section(say("brief.options"), [" · ".join(brief.options)]),
        *section(say("brief.context"), brief.context),
        *section(say("brief.constraints"), brief.constraints),
        *section(say("brief.out_of_scope"), brief.out_of_scope),
        *section(say("brief.criteria"), [" · ".join(brief.criteria)]),
        *section(say("brief.assumed"), [f"{each} {say('brief.invite')}" for each in brief.assumptions if each]),
    ]


def speeches(say: Words, spoken: Sequence[Speech], sources: Sequence[Source], *, whole: bool = False) -> list[Part]:
    """`whole` adds what documents have room for and the thread has not."""
    parts: list[Part] = []
    for speech in spoken:
        if speech.failure:
            parts.append(part("text", bold(f"{speech.seat}:"), " ", say("round.missing", why=speech.failure.told(say))))
            continue
        said = say(f"stance.{speech.stance}") if speech.stance else speech.choice
        stance = f" ({said})" if said else ""
        parts += prose("text", f"{speech.seat}{stance}: {speech.headline}", strong=True)
        for each in speech.claims:
            parts += claim(say, each, sources, whole=whole)
    return parts


def claim(say: Words, claim: Claim, sources: Sequence[Source], *, whole: bool = False) -> list[Part]:
    lead = [f"[{claim.id}] " if whole or claim.test else "", f"{say(f'kind.{claim.kind}')}: " if claim.kind else ""]
    parts = prose("bullet", claim.text, *lead)
    parts += [each for line in claim.detail if whole for each in prose("quote", line)]
    for citing in claim.citations:
        source = next((each for each in sources if each.id == citing.source and citing.found), None)
        where = link(clip(source.title, 50), source.url) if source else say("check.not_found")
        mark = f"{MARKS[citing.status]} {say(f'check.{citing.status}')}"
        parts.append(part("quote", f"{mark} · “{citing.quote if whole else clip(citing.quote, 160)}” · ", where))
    for each in claim.sums:
        told = say("check.right_sum" if each.right else "check.wrong_sum", sum=each.written, value=each.value)
        parts.append(part("quote", told))
    return parts + (prose("quote", claim.test, f"{say('check.test')}: ") if claim.test else [])


def verdict(say: Words, verdict: Verdict) -> list[Part]:
    parts = prose("text", recommendation(say, verdict), strong=True)
    parts += [part("text", f"⚠ {caveat}") for caveat in verdict.caveats]
    parts += [each for reason in verdict.reasons for each in prose("bullet", reason)]
    parts += section(say("verdict.conditions"), verdict.conditions) + verdict.extra
    parts += section(
        say("verdict.options"),
        [f"**{each.option}** ＋ {'; '.join(each.pros)} － {'; '.join(each.cons)}" for each in verdict.options],
    )
    sides = []
    for side in verdict.comparison:
        more = [(say("verdict.evidence"), side.evidence), (say("verdict.conceded"), side.conceded)]
        sides.append(
            " · ".join([f"**{side.side}:** {side.claim}", *(f"{name}: {text}" for name, text in more if text)])
        )
    parts += section(say("verdict.sides"), sides) + section(say("verdict.agreed"), verdict.agreed)
    parts += section(say("verdict.unresolved"), [point.question for point in verdict.unresolved])
    parts += section(say("verdict.follow_ups"), verdict.follow_ups)
    return [*parts, part("text", inline(say("verdict.review", days=verdict.review_in_days)))]


def recommendation(say: Words, verdict: Verdict) -> str:
    return f"{verdict.choice or say('verdict.withheld')}: {verdict.decision}"


def receipt(say: Words, receipt: Receipt) -> Part:
    seats: dict[str, list[str]] = {}
    for seat in receipt.seats:
        seats.setdefault(seat.model or seat.speaker, []).append(seat.seat)
    facts = [
        receipt.mode or "",
        say("receipt.rounds", run=receipt.rounds_run, allowed=receipt.rounds_allowed),
        say("receipt.calls", calls=receipt.calls, chair=receipt.moderator_calls),
        say("receipt.tokens", read=f"{receipt.input_tokens:,}", written=f"{receipt.output_tokens:,}"),
        say("receipt.uncounted", count=receipt.uncounted_calls) if receipt.uncounted_calls else "",
        say("receipt.failures", count=receipt.failures) if receipt.failures else "",
        say("receipt.no_price") if receipt.cost_usd is None else f"${receipt.cost_usd:.3f}",
        *(f"{', '.join(labels)}: {model}" for model, labels in seats.items()),
    ]
    return part("note", " · ".join(filter(None, facts)))

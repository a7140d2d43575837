"""A month's usage, and what is left of each cap."""

from collections import Counter
from collections.abc import Mapping

from bot.views.posts import Post
from engine.text.parts import Part, bold, part
from engine.text.words import Words
from jobs.service import Allowance, MonthOfUsage


def usage_report(say: Words, usage: MonthOfUsage, channel_names: Mapping[str, str]) -> Post:
    rows: dict[str, Counter[str]] = {}
    for channel, counts in usage.by_channel.items():
        rows.setdefault(channel_names[channel], Counter()).update(counts)
    if usage.out_of_sight:
        rows[say("usage.elsewhere")] = usage.out_of_sight

    parts = [part("heading", say("usage.title", month=usage.month))]
    for name, counts in sorted(rows.items(), key=lambda row: -row[1]["tokens"]):
        parts.append(_usage_row(say, name, counts))
    parts.append(_usage_row(say, say("formal.total"), usage.total))
    if unpriced := usage.total["unpriced"]:
        parts.append(part("note", say("usage.unpriced", count=unpriced)))
    if usage.allowances:
        parts.append(part("heading", say("usage.left")))
        parts += [_allowance_row(say, each) for each in usage.allowances]
        parts.append(part("note", say("usage.utc")))
    return Post(parts)


def _usage_row(say: Words, name: str, counts: Counter[str]) -> Part:
    figures = {unit: f"{counts[unit]:,}" for unit in ("debates", "calls", "tokens")}
    cost = f"{counts['microdollars'] / 1e6:,.2f}"
    return part("bullet", bold(name), ": ", say("usage.row", cost=cost, **figures))


def _allowance_row(say: Words, allowance: Allowance) -> Part:
    def amount(figure: float) -> str:
        return f"${figure / 1e6:,.2f}" if allowance.unit == "microdollars" else f"{figure:,.0f}"

    left = say(f"usage.{allowance.cap}", left=amount(allowance.left), limit=amount(allowance.limit))
    return part("bullet", bold(say(f"usage.{allowance.holder}")), f": {left}")

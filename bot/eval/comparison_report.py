"""Shows the results on open decisions, as figures and as pages to read."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from bot.eval.accuracy_report import shown
from bot.views.card import card
from bot.views.posts import Post
from bot.views.thread import thread
from engine.evaluation.comparison import Compared
from engine.evaluation.effort import effort
from engine.evaluation.statistics import Estimate, share
from engine.record.events import StepTaken
from engine.record.receipt import receipt
from engine.record.state import Debate
from engine.text.markdown import markdown
from engine.text.parts import Part, bold, part
from engine.text.prose import from_markdown
from jobs.service import Offer

Json = dict[str, Any]
COSTS = {"words": "Words", "single_words": "Single's words", "thread_words": "Thread words"}
EFFORTS = {
    "calls": "Calls",
    "tool_replies": "More, for tools",
    "depth": "Calls deep",
    "input_tokens": "Tokens in",
    "priced_input_tokens": "At cache prices",
    "output_tokens": "Tokens out",
}
SIDES = {"moot": "Moot", "single": "One model"}


def posts(debate: Debate) -> list[Post]:
    """The channel message and the thread, as a team would get them."""
    channel_message = card(debate, lambda _: Offer(debate.plan.lineup))
    return [channel_message, *(entry.post() for entry in thread(debate) if not entry.reader)]


def figures(results: Sequence[Compared]) -> Json:
    cases = [_case(each) for each in results]
    groups: dict[str, list[Json]] = {}
    for each, case in zip(results, cases, strict=True):
        groups.setdefault(each.decision.group, []).append(case)
    named = [_group(name, members) for name, members in groups.items() if name]
    return {"groups": [*named, _group("all", cases)], "decisions": cases}


def report(found: Json) -> list[Part]:
    groups = [["", "Decisions", "Moot preferred", *COSTS.values()]]
    for group in found["groups"]:
        groups.append([group["name"], str(group["count"]), shown(Estimate(**group["preferred"])), *_costs(group)])
    efforts = [["", *EFFORTS.values()]]
    for side, name in SIDES.items():
        efforts.append([name, *(f"{found['groups'][-1][side][key]:,.1f}".removesuffix(".0") for key in EFFORTS)])
    cases = [["", "Score", *COSTS.values(), "Calls", "Ballots"]]
    reasons = []
    for case in found["decisions"]:
        counts = [str(case["calls"]), str(len(case["ballots"]))]
        cases.append([case["name"], f"{case['score']:g}", *_costs(case), *counts])
        for each in case["judgements"]:
            reasons.append(
                part("bullet", bold(case["name"]), f" (Moot's answer was {each['moot_was'].title()}): {each['reason']}")
            )
    return [
        part("heading", "Moot's answer against one model's"),
        Part(kind="table", rows=groups),
        part("note", "Model-judged, blind, in both orders. A tie counts half. Brackets hold 95% intervals."),
        part("heading", "What an answer took, on average"),
        Part(kind="table", rows=efforts),
        part("heading", "Each decision"),
        Part(kind="table", rows=cases),
        part("heading", "The judge's reasons"),
        part("note", "The judge knew the two answers only as One and Two, and read them in both orders."),
        *reasons,
    ]


def thread_page(compared: Compared) -> str:
    pages = []
    for post in posts(compared.debate):
        buttons = " ".join(f"[{button.label}]" for button in post.buttons)
        pages.append(f"{markdown(post.parts)}\n{buttons}".strip())
    single = markdown([part("heading", "The single answer"), *from_markdown(compared.single)])
    return "\n\n---\n\n".join([*pages, single])


def _case(compared: Compared) -> Json:
    debate = compared.debate
    return {
        "name": compared.decision.name,
        "score": compared.score,
        "words": _words(from_markdown(compared.answer)),
        "single_words": _words(from_markdown(compared.single)),
        "thread_words": sum(_words(post.parts) for post in posts(debate)),
        "calls": receipt(debate).calls,
        "moot": asdict(effort(debate.all(StepTaken))),
        "single": asdict(compared.single_effort),
        "ballots": [point.question for point in debate.verdict.unresolved] if debate.verdict else [],
        "judgements": [asdict(each) for each in compared.judgements],
    }


def _group(name: str, cases: list[Json]) -> Json:
    preferred = share([case["score"] for case in cases])
    assert preferred
    means: Json = {key: fmean(case[key] for case in cases) for key in (*COSTS, "calls")}
    for side in SIDES:
        means[side] = {key: fmean(case[side][key] for case in cases) for key in EFFORTS}
    return {"name": name, "count": len(cases), "preferred": asdict(preferred), **means}


def _costs(row: Json) -> list[str]:
    return [f"{row[key]:.0f}" for key in COSTS]


def _words(parts: list[Part]) -> int:
    return sum(any(char.isalnum() for char in word) for each in parts for word in each.text.split())

"""Shows the results on cases with teammates."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

from bot.eval.accuracy_report import shown
from bot.eval.comparison_report import EFFORTS, Json
from engine.evaluation.statistics import Estimate, paired_difference, share
from engine.evaluation.team_trials import Tried
from engine.text.parts import Part, part

SIMULATED = (
    "The teammates are simulated: a model played each, always replied, and approved the wording as it stood. "
    "This does not show how often real people answer, or how well."
)
SHARES = {
    "moot_right": "Moot was right",
    "alone_right": "The asker's model alone was right",
    "asked": "Moot asked the teammates",
    "asked_nothing_when_settled": "It asked nothing, where the files settle the matter",
}
SIDES = {"moot": "Moot", "alone": "Alone", "teammates": "Playing the teammates"}


def figures(results: Sequence[Tried]) -> Json:
    cases = [_case(each) for each in results]
    moot = [case["moot_right"] for case in cases]
    alone = [case["alone_right"] for case in cases]
    estimates = {
        "moot_right": share(moot),
        "alone_right": share(alone),
        "difference": paired_difference(moot, alone),
        "asked": share([bool(case["questions"]) for case in cases]),
        "asked_nothing_when_settled": share([not case["questions"] for case in cases if case["settled_by_files"]]),
    }
    found: Json = {key: asdict(each) if each else None for key, each in estimates.items()}
    found["effort"] = {
        side: {key: fmean(case["effort"][side][key] for case in cases) for key in EFFORTS} for side in SIDES
    }
    return {"note": SIMULATED, **found, "cases": cases}


def report(found: Json) -> list[Part]:
    shares = [["", "Cases", "Share"]]
    for key, label in SHARES.items():
        if found[key]:
            each = Estimate(**found[key])
            shares.append([label, f"{round(each.value * each.count)} of {each.count}", shown(each)])
    shares.append(["Moot against the model alone", "", shown(Estimate(**found["difference"]), "+")])
    efforts = [["", *EFFORTS.values()]]
    for side, name in SIDES.items():
        efforts.append([name, *(f"{found['effort'][side][key]:,.1f}".removesuffix(".0") for key in EFFORTS)])
    cases = [["", "Moot", "Alone", "Questions", "Calls"]]
    for case in found["cases"]:
        marks = ["right" if case[key] else "wrong" for key in ("moot_right", "alone_right")]
        cases.append([case["name"], *marks, str(len(case["questions"])), str(case["effort"]["moot"]["calls"])])
    return [
        part("heading", "Moot with simulated teammates, against the asker's model alone"),
        Part(kind="table", rows=shares),
        part("note", f"{SIMULATED} Brackets hold 95% intervals."),
        part("heading", "What a case took, on average"),
        Part(kind="table", rows=efforts),
        part("heading", "Each case"),
        Part(kind="table", rows=cases),
    ]


def _case(tried: Tried) -> Json:
    case = tried.case
    verdict = tried.debate.verdict
    efforts = {"moot": tried.moot_effort, "alone": tried.alone_effort, "teammates": tried.teammate_effort}
    return {
        "name": case.name,
        "settled_by_files": case.settled_by_files,
        "correct_answer": case.answer,
        "moot_choice": tried.choice,
        "moot_right": case.is_right(tried.choice),
        "alone_choice": tried.alone,
        "alone_right": case.is_right(tried.alone),
        "questions": tried.questions,
        "interviews": [asdict(each) for each in tried.interviews],
        "answer": verdict.answer if verdict else "",
        "effort": {side: asdict(each) for side, each in efforts.items()},
    }

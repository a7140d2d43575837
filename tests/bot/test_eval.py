"""`moot eval` on a folder of open decisions, and on cases with teammates."""

import json
import re

from tests.engine.test_team_trials import CASE, QUESTION

MOOTS = "Use REST, and cache it."


def write_decisions(moot):
    files = {
        "easy/api/question.txt": "REST or GraphQL for our public API?",
        "hard/partners/question.txt": "REST or GraphQL for the partners?",
        "hard/partners/survey.md": "Nine of ten partners use Java.",
    }
    for name, text in files.items():
        path = moot.folder / "decisions" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def prefers_moot_only_with_the_survey(call):
    if "Nine of ten" not in call.prompt:
        return {"better": "one", "reason": "It came first."}
    return {"better": re.search(rf'name="(\w+)">\n{MOOTS}', call.prompt)[1].lower(), "reason": "It caches."}


async def test_a_folder_is_judged_in_both_orders_and_a_second_run_makes_no_call(terminal, models):
    write_decisions(terminal)
    models.rule(lambda call: call.asks_for("faults"), fields={"answer": MOOTS})
    models.rule(lambda call: call.asks_for("better"), fields=prefers_moot_only_with_the_survey)
    found = (await terminal.run("eval", "decisions", "--judge", "openai:gpt-judge", "--json")).json
    assert {each["name"]: each["score"] for each in found["decisions"]} == {"easy/api": 0.5, "hard/partners": 1}
    assert [(each["name"], each["count"]) for each in found["groups"]] == [("easy", 1), ("hard", 1), ("all", 2)]
    assert [found["decisions"][0][key] for key in ("words", "single_words", "calls")] == [5, 5, 13]
    assert [call.model for call in models.asked_for("better")] == ["gpt-judge"] * 4
    thread = (terminal.folder / "decisions.eval/threads/hard/partners.md").read_text()
    assert MOOTS in thread and "[Rarely] [Often] [Don't know]" in thread and "The single answer" in thread

    models.calls.clear()
    again = await terminal.run("eval", "decisions", "--judge", "openai:gpt-judge", "--yes")
    assert again.code == 0 and models.calls == []
    assert "only as One and Two" in again.out
    assert all(text in again.out for text in ("75%", "Model-judged", "partners (Moot's answer was Two): It caches."))


async def test_a_run_that_fails_says_why_and_goes_on_where_it_was(terminal, models):
    write_decisions(terminal)
    outage = models.rule(lambda call: call.asks_for("better"), status=402)
    failed = await terminal.run("eval", "decisions", "--limit", 1, "--json")
    assert (failed.code, failed.out) == (1, "") and "has no credit" in failed.err

    models.rules.remove(outage)
    models.calls.clear()
    assert (await terminal.run("eval", "decisions", "--limit", 1, "--json")).code == 0
    assert len(models.calls) == len(models.asked_for("better")) == 2


async def test_a_folder_with_no_decisions_is_bad_usage(terminal, models):
    (terminal.folder / "empty").mkdir()
    ran = await terminal.run("eval", "empty")
    assert ran.code == 2 and "Each is a folder with a question.txt" in ran.err and models.calls == []


async def test_it_lists_what_it_will_send_and_never_sends_its_own_results(terminal, models):
    write_decisions(terminal)
    command = ("eval", "decisions/hard", "--mode", "quick", "--out", "decisions/hard/partners/out", "--yes")
    first = await terminal.run(*command)
    assert "partners: attaches survey.md\n1 decision takes about" in first.err
    models.calls.clear()
    again = await terminal.run(*command)
    assert "out/results.md (results of moot eval)" in again.err and again.code == 0 and models.calls == []


async def test_a_slip_in_the_command_is_told_with_its_mend(terminal, models):
    write_decisions(terminal)
    one_file = await terminal.run("eval", "decisions/easy/api/question.txt")
    assert "give its folder: moot eval decisions/easy/api" in one_file.err
    assert "--judge has 'nope'. Write" in (await terminal.run("eval", "decisions", "--judge", "nope")).err
    assert models.calls == []


async def test_cases_with_teammates_are_reported_as_simulated(terminal, models):
    (terminal.folder / "cases.json").write_text(json.dumps([CASE]))
    models.questions = [QUESTION]
    ran = await terminal.run("eval", "cases.json", "--mode", "quick", "--teammate", "openai:gpt-teammate", "--yes")
    assert ran.code == 0 and "The teammates are simulated" in ran.out and "Moot asked the teammates" in ran.out
    assert {call.model for call in models.asked("roof leaks")} == {"gpt-teammate"}
    write_decisions(terminal)
    assert "--teammate is for a JSON file" in (await terminal.run("eval", "decisions", "--teammate", "openai:x")).err

import asyncio
import json
import re
import signal
from pathlib import Path

import pytest

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_a_debate_asks_for_its_mode_and_the_vote_and_stays_on_record(terminal):
    ran = await terminal.run("run", QUESTION, typed="99\nQuick\n1\n1\n")
    assert ran.code == 0 and "Type a number from 1 to 4" in ran.out and "Outcome: REST" in ran.out
    assert "no .env or moot.toml in" in ran.err and "anthropic:claude-test" in ran.err

    debate = re.search(r"quick · (\w+)", ran.out)[1]
    listed, found, shown, asked, usage = await asyncio.gather(
        *(
            terminal.run(*each)
            for each in (["list"], ["search", "graphql"], ["show", debate], ["ask", debate, "Why?"], ["usage"])
        )
    )
    assert debate in listed.out and "Closed: REST" in found.out and "Round 1" in shown.out
    assert "Some answer" in asked.out and "debates 1 ·" in usage.out


async def test_a_mode_under_more_is_picked_and_an_answer_that_held_is_argued_out(terminal, models):
    models.agree = True
    ran = await terminal.run("run", QUESTION, typed="more\nself-debate\n")
    assert "  4. More\n" in ran.out and "  8. roundtable: " in ran.out
    assert "Favourite: REST" in ran.out and "Challenge: the answer holds" in ran.out and " calls · " in ran.out

    debate = re.search(r"moot argue (\w+)", ran.out)[1]
    argued = (await terminal.run("argue", debate, "--json")).json
    assert (argued["mode"], len(argued["rounds"])) == ("self-debate", 3)
    refused = await terminal.run("argue", argued["id"])
    assert refused.code == 2 and "no runner-up" in refused.err and "moot reopen" in refused.err


async def test_the_terminal_names_commands_where_chat_names_buttons_and_channels(terminal):
    ran = await terminal.run("run", QUESTION, "--mode", "quick", typed="1\n1\n")
    debate = re.search(r"quick · (\w+)", ran.out)[1]
    late, unknown = await asyncio.gather(terminal.run("add", debate, "We ship in March."), terminal.run("show", "nope"))
    assert f"moot reopen {debate}" in late.out
    assert unknown.err == "moot: There is no debate nope. It may have been deleted. To see the ids: moot list\n"


async def test_a_vote_with_a_condition_is_undone_cast_again_and_followed_through(terminal):
    ran = await terminal.run("run", QUESTION, "--mode", "quick", typed="\n6\n1\nwe cap spend\n\n")
    assert "Yes, if… we cap spend" in ran.out
    debate = re.search(r"moot decision (\w+)", ran.out)[1]
    assert "open again" in (await terminal.run("decision", debate, "--undo")).out
    overruled = (await terminal.run("resume", debate, typed="\n2\n")).out
    assert "Outcome: GraphQL" in overruled and "Some steps" in overruled and "reason is not on record" in overruled
    assert "Partners nest." in (await terminal.run("decision", debate, "--reason", "Partners nest.")).out

    refused = await terminal.run("decision", debate, "--date", "3/4")
    assert refused.code == 2 and "two ways" in refused.err
    await terminal.run("decision", debate, "--owner", "Bo", "--went", "worked", "--note", "Half the calls.")
    shown = (await terminal.run("show", debate)).out
    assert "Owner: Bo" in shown and "Half the calls." in shown and "Outcome: REST" not in shown


async def test_an_answer_that_points_elsewhere_offers_a_revision_before_the_decision(terminal, models):
    revision = {"choice": "GraphQL", "answer": "Use GraphQL, since partners nest."}
    models.rule(lambda call: call.asks_for("answer") and call.asks_for("choice"), fields=revision)
    ran = await terminal.run("run", QUESTION, "--mode", "quick", typed="2\n1\n2\n")
    told = ["First take, not yet debated", "Often → GraphQL", "Use GraphQL, since partners nest.", "Outcome: GraphQL"]
    assert re.findall("|".join(told), ran.out) == told and "The team differed" not in ran.out


async def test_json_prints_one_document_and_exit_codes_tell_what_happened(terminal, models):
    (terminal.folder / "notes.txt").write_bytes("응답 시간은 1.5초입니다.\r\n".encode("utf-16"))
    ran = await terminal.run("run", "--ffast-math or not?", "—Mode=Cross-Model", "--file", "notes.txt", "--json")
    assert ran.code == 0 and {"id", "question", "mode", "rounds", "verdict", "citations", "receipt"} <= set(ran.json)
    assert ran.json["question"] == "--ffast-math or not?" and models.asked("응답 시간은 1.5초입니다.")

    usages = (
        [QUESTION, "--mode", "loud"],
        [QUESTION, "--colour"],
        [" "],
        ["x" * 2_001],
        [QUESTION, "--file", "nowhere"],
        [QUESTION, "--url", "x"],
    )
    for bad in await asyncio.gather(*(terminal.run("run", *each, "--json") for each in usages)):
        assert (bad.code, bad.out) == (2, "") and "Traceback" not in bad.err

    outage = models.rule(lambda call: call.asks_for("unresolved"), status=402)
    failed = await terminal.run("run", QUESTION, "--json")
    assert (failed.code, len(failed.json["rounds"])) == (1, 3) and "has no credit" in failed.json["errors"][0]
    models.rules.remove(outage)
    assert (await terminal.run("resume", failed.json["id"], "--json")).json["receipt"]["calls"] == 13


async def test_a_debate_left_with_ctrl_c_can_be_watched_added_to_and_resumed(terminal, models, tmp_path):
    rebuttal = models.hold(lambda call: call.round == 2)
    running, watching = await terminal.spawn("run", QUESTION, "--mode", "cross-model"), await terminal.spawn("watch")
    await until(lambda: rebuttal.hits == 2 and "Round 1" in watching.log.read_text(), explain=lambda: terminal.logs)
    assert await terminal.stop(running, signal.SIGINT) == 130
    debate = re.search(r"moot resume (\w+)", running.log.read_text())[1]
    assert (await terminal.run("add", debate, "We ship in March.", "--constraint")).code == 0
    (quote := tmp_path / "quote.txt").write_text("Alder wants 70 euros a seat.")
    assert (await terminal.run("add", debate, "--file", str(quote))).code == 0
    rebuttal.gate.set()
    resumed = (await terminal.run("resume", debate, "--json")).json
    assert resumed["brief"]["constraints"] == ["We ship in March."] and len(models.in_round(1)) == 2
    assert models.asked("Alder wants 70 euros")
    await until(lambda: "Verdict" in watching.log.read_text())
    await terminal.stop(watching, signal.SIGINT)


@pytest.mark.parametrize(("rounds", "next_heading"), [(1, "Verdict"), (2, "Round 2")])
async def test_a_contradiction_that_comes_after_its_round_is_printed_once(terminal, models, rounds, next_heading):
    (terminal.folder / "notes.txt").write_text("Median latency is 1.5 s under load.")
    point = {"text": "It is fast.", "citations": [{"source": "S1", "quote": "Median latency is 1.5 s"}]}
    models.rule(lambda call: call.round, fields=lambda call: {"points": [{"text": f"Point {call.round}."}]})
    models.rule(lambda call: call.round == 1 and call.side == "REST", fields={"points": [point]})
    models.rule(lambda call: call.asks_for("readings"), fields={"readings": [{"number": 1, "finding": "contradicts"}]})
    check = models.hold(lambda call: call.asks_for("readings"))
    running = await terminal.spawn(
        "run", QUESTION, "--mode", "cross-model", f"--rounds={rounds}", "--file", "notes.txt"
    )
    await until(lambda: "Round 1" in running.log.read_text(), explain=lambda: terminal.logs)
    check.gate.set()
    assert await running.wait() == 0
    told = ["Round 1", "notes.txt says the opposite", next_heading]
    assert re.findall("|".join(told), running.log.read_text()) == told

    debate = re.search(r"cross-model · (\w+)", running.log.read_text())[1]
    assert re.findall("|".join(told), (await terminal.run("watch", debate)).out) == told


async def test_with_a_worker_running_the_debate_goes_through_the_shared_queue(deploy, redis, models):
    moot = await deploy(models, REDIS_URL=redis.url)
    await moot.worker()
    debate = (await moot.run("run", QUESTION, "--mode", "quick", "--json")).json["id"]
    await until(lambda: f'"debate": "{debate}"' in moot.logs)


async def test_documents_go_to_a_folder_and_a_vault_but_never_over_a_file(deploy, models):
    moot = await deploy(models, config='obsidian_vault = "vault"')
    arguments = ("run", QUESTION, "--mode", "formal", "--out", "case", "--json")
    assert (await moot.run(*arguments)).code == 0 and len(list((moot.folder / "case").iterdir())) == 7
    calls, again = len(models.calls), await moot.run(*arguments)
    assert again.code == 2 and "writes over nothing" in again.err and len(models.calls) == calls

    table = await moot.run(
        "run",
        "../a: b?",
        "--mode",
        "roundtable",
        "--rounds",
        1,
        "--speakers",
        "gpt-test=critical analyst,me",
        typed="Mine.\nA point.\n.\n",
    )
    handoff, note = sorted((moot.folder / "vault/Moot").iterdir())
    assert table.code == 0 and "A point." in note.read_text() and "Hand-off" in handoff.read_text()
    assert models.asked("Your role at this table: critical analyst")


async def test_what_format_1_stored_opens_whole(terminal):
    stored = Path(__file__).parents[1] / "jobs/format_1.jsonl"
    await terminal.run("import", stored)
    (events,) = (line["events"] for line in map(json.loads, stored.read_text().splitlines()) if "events" in line)
    shown = (await terminal.run("show", events[0]["id"], "--format", "json", LC_ALL="C", PYTHONUTF8="0")).json
    assert (shown["question"], len(shown["rounds"]), shown["outcome"]["choice"]) == (events[0]["question"], 1, "REST")
    assert shown["receipt"]["calls"] == 4 and shown["sources"][0]["title"] == "notes.txt"


async def test_everything_exported_imports_whole_and_a_bad_file_imports_nothing(terminal):
    await terminal.run("run", "결제 API: REST or GraphQL?", "--mode", "quick", typed="1\n1\n")
    whole = (await terminal.run("export")).out
    (terminal.folder / "cut.jsonl").write_text(whole.rpartition('{"kind":"end"')[0])
    (terminal.folder / "windows.jsonl").write_bytes(whole.replace("\n", "\r\n").encode("utf-16"))
    terminal.env["MOOT_DATA_DIR"] = str(terminal.folder / "elsewhere")

    cut = await terminal.run("import", "cut.jsonl")
    assert cut.code == 2 and "cut short" in cut.err
    assert "Debates imported: 1." in (await terminal.run("import", "windows.jsonl")).out
    assert "There already: 1." in (await terminal.run("import", "windows.jsonl")).out
    assert list(map(json.loads, (await terminal.run("export")).out.splitlines())) == list(
        map(json.loads, whole.splitlines())
    )
    assert "Closed: REST" in (await terminal.run("search", "결제")).out

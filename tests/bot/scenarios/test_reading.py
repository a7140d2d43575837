"""What a team reads: a first take, short rounds and an answer in prose, with the rest behind buttons."""

import json
import re

QUESTION = "REST or GraphQL for our public API?"
ANSWER = """Use **REST** for now.

1. Freeze the *current* routes.
   - Tell partners first.
2. Add caching:

```nginx
proxy_cache_valid 200 1h;  # for <all> *routes*
```"""


def answer_with(ai, answer, **more):
    ai.rule(lambda call: call.asks_for("faults"), fields={"answer": answer, **more})


async def test_the_first_take_is_in_the_channel_before_the_brief_is_done(team, ai):
    brief = ai.hold(lambda call: call.asks_for("leaning"))
    slower = ai.hold(lambda call: not call.schema and call.model == "gpt-test")
    ai.rule(lambda call: not call.schema, text="Use **REST**, as partners know it.\n\nIt also caches well.")
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.shows(card, "First take, not yet debated: Use REST, as partners know it.\nWriting the brief…")
    assert team.thread(card) == []

    brief.gate.set()
    slower.gate.set()
    await team.shows(card, "Recommendation: REST.")
    assert "First take" not in card.text
    posted = await team.sees(card, "Brief")
    details = await (await team.click("bo", posted, "Details")).told("First answer of openai:gpt-test")
    assert details.text.count("It also caches well.") == 2 and "It also caches well." not in posted.text


async def test_a_round_is_short_and_its_button_brings_the_rest(team, ai):
    def wordy(call):
        rest = "It has been so in every one of the last eight quarters. " * 3
        points = [{"text": f"{call.side} {rank} point. {rest}"} for rank in ("strongest", "second", "third", "fourth")]
        return {"headline": f"Take {call.side}.", "points": points}

    ai.rule(lambda call: call.round == 1, fields=wordy)
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=1)
    await team.sees(card, "What do we decide?")
    opening = await team.sees(card, "Round 1")
    assert all(f"Take {side}.\n• {side} strongest point." in opening.text for side in ("REST", "GraphQL"))
    assert "second point" not in opening.text and len(opening.text.split()) <= 120

    before = team.transcript(card)
    whole = await (await team.click("bo", opening, "The whole round")).told("Round 1: Opening")
    assert len(re.findall(r"(strongest|second|third|fourth) point", whole.text)) == 8
    assert team.transcript(card) == before


async def test_when_a_side_gives_way_the_thread_says_so_and_the_rounds_end(team, ai):
    ai.rule(lambda call: call.round == 2, fields={"backs": "REST"})
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.sees(card, "Verdict")
    assert team.headings(card)[:4] == ["Brief", "Round 1: Opening", "Round 2: Rebuttal", "Verdict"]
    assert (await team.sees(card, "Round 2")).text.count("gives way") == 1


async def test_the_verdict_is_the_answer_with_its_lists_and_code_and_details_has_the_rest(team, ai):
    answer_with(ai, ANSWER, change="It adds caching.")
    card = await team.ask("ana", QUESTION, mode="cross-model")
    verdict = await team.sees(card, "Verdict")
    assert verdict.text.splitlines() == [
        "Verdict",
        "Use REST for now.",
        "1. Freeze the current routes.",
        "  • Tell partners first.",
        "2. Add caching:",
        "proxy_cache_valid 200 1h;  # for <all> *routes*",
        "Before the debate, the models agreed. Changed in the debate: It adds caching.",
    ]

    details = await (await team.click("bo", verdict, "Details")).told("3 of 3 rounds · 13 calls")
    assert all(text in details.text for text in ("Some pros", "Some cons", "Some claim", "claude-test-2026"))
    assert details not in team.thread(card)


async def test_the_brief_says_when_sides_are_assigned(team):
    for mode, line in (("cross-model", "Options, assigned as sides: "), ("quick", "Options: ")):
        card = await team.ask("ana", QUESTION, mode=mode)
        assert line in (await team.sees(card, "Brief")).text


async def test_pros_and_cons_have_a_line_each(team, ai):
    weighed = {"option": "REST", "pros": ["Simple", "Cached"], "cons": ["Chatty"], "breaks_a_constraint": False}
    ai.rule(lambda call: call.asks_for("unresolved"), fields={"options": [weighed]})
    card = await team.ask("ana", QUESTION, mode="quick")
    details = await (await team.click("bo", await team.sees(card, "Verdict"), "Details")).told("Pros and cons")
    assert "• REST\n  • Pro: Simple\n  • Pro: Cached\n  • Con: Chatty\n" in details.text


async def test_an_answer_pings_nobody_and_hides_no_address(team, ai):
    mentions = "<!channel> <@U1> <@&1> @here @everyone"
    links = (
        "[the docs](https://a.example/x) ![](https://b.example/i.png) <https://c.example|our wiki> [run](javascript:x)"
    )
    ai.rule(lambda call: not call.schema, text=f"Use REST, {mentions} {links}")
    answer_with(ai, "")  # the first answer stands
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=1)
    verdict = await team.sees(card, "Verdict")

    shown = verdict.text.replace("\u200b", "")
    assert mentions in shown and "the docs https://a.example/x" in shown and "[run](javascript:x)" in shown
    assert team.links(verdict) == [
        (url, url) for url in ("https://a.example/x", "https://b.example/i.png", "https://c.example")
    ]
    assert team.mentions(verdict) == []


async def test_a_long_answer_is_split_with_nothing_lost_and_its_buttons_last(team, ai):
    steps = [f"{number}. Move route {number} behind the **gateway**." for number in range(1, 61)]
    code = [f"route_{number} = cache(*paths[{number}])" for number in range(150)]
    answer_with(ai, "\n".join(["Use REST.\n", *steps, "\n```python", *code, "```"]))
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=1)
    await team.sees(card, "What do we decide?")

    pages = team.thread(card)[2:-2]
    lines = "\n".join(page.text for page in pages).splitlines()
    assert [line for line in lines if line][:-1] == [
        "Verdict",
        "Use REST.",
        *(each.replace("*", "") for each in steps),
        *code,
    ]
    assert len(pages) > 1 and [page for page in pages if page.buttons] == pages[-1:]


async def test_the_report_and_the_decision_record_lead_with_the_answer(team, ai):
    answer_with(ai, ANSWER)
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=1)
    verdict = await team.sees(card, "Verdict")

    async def exported(label):
        return (await (await team.click("bo", verdict, label)).file())[1].decode()

    report = re.sub(r"<[^>]*>", "", (await exported("Report")).partition("<body>")[2])
    title, asked, *rest = filter(None, report.splitlines())
    assert title == QUESTION and asked.startswith("Asked by ana")
    assert rest[:2] == ["Use REST for now.", "Freeze the current routes."]

    record = (await exported("Decision record")).partition("\n---\n\n")[2]
    assert record.startswith(f"# {QUESTION}\n\n## Decision Outcome\n\nUse **REST** for now.\n\n1. Freeze")
    assert "```\nproxy_cache_valid 200 1h;  # for <all> *routes*\n```" in record
    assert json.loads(await exported("Data"))["verdict"]["answer"] == ANSWER

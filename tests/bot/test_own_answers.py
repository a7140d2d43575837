"""In the terminal and MCP, Moot's questions go to the one person there."""

import asyncio

import pytest

from bot.views.words import Wording
from tests.bot.test_mcp import QUESTION, connected
from tests.engine.calls import first_answer, inquiring, judging, made, sorting, weighing

ASKED = ["How many partners nest their queries?", "Who would run the gateway?"]
ANSWER = "forty of them"
REVISED = "Use GraphQL, since partners nest."
RUN = ("run", QUESTION, "--mode", "self-debate")


@pytest.fixture(autouse=True)
def open_questions(models):
    models.agree = True
    models.questions = ASKED
    models.rule(judging, fields={"unresolved": [], "questions": [{"question": each, "who": ""} for each in ASKED]})
    models.rule(weighing, fields={"choice": "GraphQL", "answer": REVISED, "outdated": []})


def has_the_answer_with_its_question(call):
    return f'answers="{ASKED[0]}"' in call.prompt and ANSWER in call.prompt


async def test_an_answer_typed_after_the_verdict_revises_it_before_the_vote(terminal, models):
    ran = await terminal.run(*RUN, typed=f"{'x' * 3_001}\n{ANSWER}\n\n2\n", keyboard=True)
    assert ran.code == 0 and "3,001" in ran.out and not made(models, inquiring)
    assert ran.out.rindex("Your answer") < ran.out.index(REVISED) < ran.out.index("Outcome: GraphQL")
    (sorted_,), (weighed,) = made(models, sorting), made(models, weighing)
    assert has_the_answer_with_its_question(sorted_) and has_the_answer_with_its_question(weighed)


async def test_ask_me_asks_before_the_debate(terminal, models):
    ran = await terminal.run(*RUN, "--ask", "me", typed=f"{ANSWER}\n\n\n1\n", keyboard=True)
    assert ran.code == 0 and "Outcome: REST" in ran.out and not made(models, weighing)
    assert f"{ASKED[0]} → {ANSWER}" in " ".join(ran.out.split()) and Wording()("private.none") not in ran.out
    assert [has_the_answer_with_its_question(call) for call in made(models, first_answer)] == [True, True]


async def test_a_script_is_never_asked_and_is_told_the_questions(terminal, models):
    as_json, piped, other = await asyncio.gather(
        terminal.run(*RUN, "--ask", "me", "--json", keyboard=True),
        terminal.run(*RUN, "--ask", "me", typed="1\n"),
        terminal.run(*RUN, "--ask", "@bo"),
    )
    assert as_json.json["open_questions"] == ASKED and not made(models, inquiring)
    assert piped.out.count(ASKED[0]) == 1 and "Your answer" not in piped.out and "Outcome: REST" in piped.out
    assert other.code == 2 and "can ask only you" in other.err


async def test_an_mcp_client_answers_before_the_debate_and_after_the_verdict(terminal, models):
    async with connected(terminal) as call:
        debate = (await call("debate", question=QUESTION, mode="self-debate", options={"ask": "me"}))["session_id"]
        waiting = await call.settled(debate)
        assert (waiting["status"], waiting["open_questions"]) == ("awaiting_response", ASKED)
        assert "2 in all" in (await call("respond", content=ANSWER))["error"]
        await call("respond", answers=[ANSWER, ""])
        ruled = await call.settled(debate)
        assert (ruled["status"], ruled["choice"], ruled["open_questions"]) == ("finished", "REST", ASKED[1:])
        assert has_the_answer_with_its_question(made(models, first_answer)[0])

        await call("respond", session_id=debate, answers=["Nobody."])
        revised = await call.settled(debate)
        assert (revised["choice"], revised["open_questions"]) == ("GraphQL", []) and REVISED in revised["verdict"]

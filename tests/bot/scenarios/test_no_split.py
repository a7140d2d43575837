"""What a team sees of a debate in which the first answers agree, and how it has the runner-up argued anyway."""

import asyncio
import re
from functools import partial

import pytest

from tests.bot.scenarios.steps import QUESTION, delete, id_of
from tests.engine.calls import briefing, challenging, judging, sorting, speaking
from tests.standins.chat import word_count
from tests.standins.loopback import until

OPTIONS = ["Keep the oven", "Buy new", "Buy used"]
FILES = {"quotes.txt": b"A new oven costs 41,000 pounds.", "notes.txt": b"Packing takes three hours."}


@pytest.fixture(autouse=True)
def agreeing(ai):
    ai.agree = True
    yield
    ai.agree = False


def sentence(word, length):
    return " ".join([word] * length) + "."


def models_write(ai, question, options=OPTIONS, *, word="so", claim_words=19, assumed=()):
    """Has the models fill every field to the length that they are allowed."""
    kinds = ("recomputed", "reread", "rival")
    challenge = {
        "options": options,
        "picks": [options[0]] * 2,
        "backs": options[0],
        "finding": sentence(word, 14),
        "tried": [{"kind": kind, "text": sentence(word, claim_words), "test": sentence(word, 5)} for kind in kinds],
        "others": [{"option": option, "reason": sentence(word, 8)} for option in options[1:]],
    }
    ruling = {"choice": options[0], "answer": sentence(word, 190), "change": sentence(word, 11), "unresolved": []}
    brief = {"decision": question, "constraints": [sentence(word, 10)] * 3, "assumptions": list(assumed)}
    ai.rule(briefing, fields=brief)
    ai.rule(challenging, fields=challenge)
    ai.rule(judging, fields=ruling)


async def held(team, question=QUESTION):
    card = await team.ask("ana", question, mode="cross-model")
    await team.ballot(card)
    return card


async def test_a_bystander_sees_five_messages_350_words_and_twelve_controls_at_most(team, ai):
    question = "Should we buy a second oven, new or used, or keep the one we have for the large new contract?"
    assert word_count(question) == 20
    models_write(ai, question, assumed=[sentence("so", 8)])
    _, request = await team.say("ana", f"{team.at('moot')} {question}", FILES)
    await team.click("ana", await request.told("this goes to"), "Send and debate")
    (card,) = await until(team.cards)
    await team.click("ana", card, "Full debate")
    await team.ballot(card)
    await team.shows(card, "Vote: in the thread")

    posts = [card, *team.thread(card)]
    _, brief, challenge, verdict, ballot = posts
    text = "\n".join(each.text for each in posts)
    assert word_count(text) <= 350 and sum(map(team.controls, posts)) <= 12, team.transcript(card)
    assert sentence("so", 190) in verdict.text and "Read: quotes.txt, notes.txt." in brief.text
    assert all(f"• {option}: {sentence('so', 8)}" in brief.text for option in OPTIONS[1:])
    assert challenge.text.splitlines() == [
        "Challenge: the answer holds",
        sentence("so", 14),
        f"• {sentence('so', 19)}",
        "Also checked: sources, runner-up.",
    ]
    assert not re.search(rf"{id_of(card)}|cross-model|X1|calls|\bsides?\b", text)
    for label in (*OPTIONS, "Defer", "Close the vote"):
        assert [each for each in posts if label in each.buttons] == [ballot]

    assert re.match(f"Debate id: `?{id_of(card)}", (await team.details("bo", card)).text)
    assert "Hard constraints" in (await team.details("bo", brief)).text
    whole = await (await team.click("bo", challenge, "The whole round")).told()
    assert whole.text.count(sentence("so", 19)) == 3 and "Report a test result" in whole.buttons


async def test_with_room_the_challenge_shows_all_that_was_tried(team, ai):
    models_write(ai, QUESTION, ["REST", "GraphQL"], claim_words=15)
    challenge = await team.sees(await held(team), "Challenge")
    assert challenge.text.count(f"• {sentence('so', 15)}") == 3 and "Also checked" not in challenge.text


async def test_no_line_of_a_korean_debate_has_english_in_it(team, ai):
    question = "오븐을 새로 살까요, 그대로 쓸까요?"
    models_write(ai, question, ["그대로 쓰기", "새 오븐", "중고 오븐"], word="말", assumed=["야간 근무가 가능합니다."])
    card = await team.ask("ana", question)
    picker = f"{card.text} {list(card.buttons)}"
    await team.click("ana", card, "정식 토론")
    await team.ballot(card)
    await team.shows(card, "투표:")
    assert "검증: 답변 유지" in team.headings(card)
    latin = set(re.findall(r"[A-Za-z]+", f"{picker} {team.transcript(card)}"))
    assert latin <= {"ana", "HTML", "MADR", "JSON", "UTC", "t", "f", "R"}  # names, and the platform's own dates


async def test_the_channel_message_follows_the_challenge_to_the_ruling(team, ai):
    challenge = ai.hold(challenging)
    ruling = ai.hold(judging)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.shows(card, "Checking the first answers…")
    challenge.gate.set()
    await team.sees(card, "Challenge: the answer holds")
    await team.shows(card, "Writing the verdict…")
    ruling.gate.set()


@pytest.mark.parametrize(("rounds", "options"), [(1, "Options: "), (2, "Options, assigned as sides: ")])
async def test_a_challenge_that_breaks_the_answer_says_so_and_sides_are_named_only_if_seated(team, ai, rounds, options):
    ai.rule(challenging, fields={"backs": "GraphQL"})
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=rounds)
    assert "Better option: GraphQL" in (await team.sees(card, "Challenge: the answer does not hold")).text
    assert options in (await team.sees(card, "Brief")).text


async def test_argue_it_out_starts_one_debate_and_a_later_reopening_is_free_of_it(team, ai, world):
    models_write(ai, QUESTION)
    ai.rule(speaking, fields={"backs": OPTIONS[0]})
    card = await held(team)
    verdict = await team.sees(card, "Verdict")
    for click in await asyncio.gather(*(team.click(user, verdict, "Argue it out") for user in ("bo", "cy"))):
        await click.told("It is being argued out")
    (argued,) = await until(lambda: team.cards()[1:])
    await team.ballot(argued)
    await (await team.click("di", verdict, "Argue it out")).told("It is being argued out")
    assert team.headings(argued)[1:4] == ["Round 1: Opening", "Round 2: Rebuttal", "Round 3: Closing"]
    assert {call.side for call in ai.in_round(3)} == set(OPTIONS[:2]) and len(team.cards()) == 2
    assert "Argue it out" not in (await team.sees(argued, "Verdict")).buttons
    assert "Asked by ana" in argued.text

    for before, ended in enumerate((card, argued), 2):
        await team.fill("ana", await team.sees(ended, "Verdict"), "Debate again", text="Flour is dearer.")
        (again,) = await until(lambda before=before: team.cards()[before:])
        options = (await world.redis.store.load(team.workspace, id_of(again))).options
        assert options.choices == [] and "argue" not in options.model_extra


async def test_a_debate_that_was_argued_out_and_deleted_can_be_argued_out_again(team, ai, world):
    async def is_forgotten(debate_id):
        return not await world.redis.store.meta(team.workspace, debate_id)

    card = await team.ask("ana", QUESTION, mode="cross-model")
    for _ in range(2):
        await (await team.click("bo", await team.sees(card, "Verdict"), "Argue it out")).told("It is being argued out")
        (argued,) = await until(lambda: team.cards()[1:])
        await team.ballot(argued)
        assert team.headings(argued)[:2] == ["Brief", "Round 1: Opening"]
        await delete(team, argued)
        await until(lambda: team.cards() == [card])
        await until(partial(is_forgotten, id_of(argued)))


async def test_a_runner_up_that_was_named_after_withdrawn_words_leaves_the_debate_that_argued_it(team, ai, world):
    ai.rule(sorting, fields={"findings": [{"message": 1, "sort": "fact", "line": "Zorblat has an offer."}]})
    named = {"options": ["REST", "Zorblat"], "picks": ["REST"] * 2, "backs": "REST"}
    ai.rule(lambda call: challenging(call) and "Zorblat" in call.prompt, fields=named)
    card = await team.ask("ana", QUESTION)
    await (await team.fill("bo", card, "Add context", text="Zorblat has an offer.")).told("Added")
    await team.click("ana", card, "Full debate")
    await team.click("ana", await team.sees(card, "Verdict"), "Argue it out")
    (argued,) = await until(lambda: team.cards()[1:])
    assert "Zorblat" in (await team.ballot(argued)).buttons

    listed = await (await team.moot("bo", "withdraw", id_of(card))).told("Zorblat")
    await (await team.click("bo", listed, "Erase 1")).told()

    async def is_gone():
        return "Zorblat" not in str((await world.redis.store.load(team.workspace, id_of(argued))).events)

    await until(is_gone)

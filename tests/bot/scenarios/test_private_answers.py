"""Moot asks the people who know, in private, before it recommends."""

import re

from engine.private_answers import reminders
from engine.record import events as ev
from tests.bot.scenarios.steps import QUESTION, exported, id_of, written_to
from tests.engine.calls import judging, weighing, wording
from tests.standins.loopback import until

OFFICE = "Mornings or afternoons for our office days? I want mornings."
ASKED = "What would make either time hard to work?"
OWN_WORDS = "I drive my mum to dialysis until ten, and I would rather Ana did not know."
WORDING = "At least one person cannot be in before 10:00."


async def asking(team, ai, question=OFFICE, **options):
    ai.questions = [ASKED]
    ai.rule(wording, fields={"wording": WORDING})
    card = await team.ask("ana", question, **({"mode": "quick"} | options))
    await team.shows(card, "I am asking people in private")
    return card


async def direct(team, user, text):
    return (await written_to(team, user, text))[-1]


async def all_of_redis(client):
    readers = {
        "string": ("GET",),
        "hash": ("HGETALL",),
        "list": ("LRANGE", 0, -1),
        "set": ("SMEMBERS",),
        "zset": ("ZRANGE", 0, -1),
    }
    found = []
    for key in await client.keys():
        if reader := readers.get(await client.type(key)):
            found += [key, await client.execute_command(reader[0], key, *reader[1:], NEVER_DECODE=True)]
    return str(found)


async def test_a_carers_fact_changes_the_answer_and_nothing_gives_her_away(team, ai, world):
    def ruling(call):
        heard = re.search(rf'<team id="(\w+)"[^>]*>\n{WORDING}', call.prompt)
        if not heard:
            return {"choice": "Mornings"}
        return {"choice": "afternoons", "change": "Someone cannot come early.", "credit": heard[1]}

    ai.rule(lambda call: call.asks_for("take"), fields={"take": "Mornings, as you wish."})
    ai.rule(lambda call: judging(call) or call.asks_for("credit"), fields=ruling)
    card = await asking(team, ai, mode="cross-model", rounds=1, ask=f"{team.at('carla')} {team.at('bo')}")
    waiting = card.text
    questions = await direct(team, "carla", ASKED)
    assert all(told in questions.text for told in ("Nobody in the team sees your name", "small group"))
    assert "A model at anthropic (claude-test) reads them" in questions.text
    await (await team.click("bo", card, "First take")).told("Only ana sees the first take")
    await (await team.click("ana", card, "First take")).told("Mornings, as you wish.")

    await team.say("carla", OWN_WORDS, channel=team.dm("carla"))
    shown = await direct(team, "carla", WORDING)
    assert "dialysis" not in await all_of_redis(world.redis.client)
    await (await team.click("carla", shown, "Share it unnamed")).told("without your name")
    assert "Nothing is shared without your approval" in shown.text  # it stays in her messages, so it must stay true
    assert card.text == waiting and WORDING not in team.transcript(card)
    await (await team.click("bo", await direct(team, "bo", ASKED), "I don't know")).told("Thank you")

    await team.sees(card, f"A teammate: {WORDING}")
    verdict = await team.sees(card, "This answer from the team changed the recommendation")
    await team.shows(card, "Recommendation: afternoons")
    exports = [await exported(team, verdict, label) for label in ("Report", "Decision record", "Data")]
    assert all(WORDING in each for each in exports)
    public = " ".join([team.transcript(card), *exports, *(each.text for each in team.direct("ana"))])
    assert not any(trace in public for trace in ("dialysis", "carla", team.user_id("carla"), "unnamed:"))
    assert "dialysis" not in await all_of_redis(world.redis.client) + world.moot.logs
    assert len(ai.asked("dialysis")) == 1

    mine = await (await team.click("carla", questions, "Withdraw")).told(WORDING)
    await (await team.click("carla", mine, "Erase 1")).told("Erased from the record")
    await team.shows(card, "Recommendation: Mornings")
    await until(lambda: WORDING not in team.transcript(card), explain=lambda: team.transcript(card))


async def test_the_questions_are_passed_on_and_only_the_silent_are_reminded(team, ai, world):
    card = await asking(team, ai, f"Does {team.at('bo')} need mornings or afternoons?", voters=team.at("cy"))
    passing = await team.fill("bo", await direct(team, "bo", ASKED), "Ask someone else", person="di")
    await passing.told("I am putting the questions to")
    questions = await direct(team, "di", ASKED)
    answering = await team.fill("di", questions, "Answer privately", text=OWN_WORDS, files={"di.txt": b"Lift is out."})
    including = await team.click("di", await answering.told(WORDING), "Include the files")
    changing = await team.fill("di", await including.told("included"), "Change it", text="No lift until May.")
    await (await team.click("di", await changing.told("No lift"), "Share under my name")).told("under your name")
    unasked = await (await team.fill("ed", card, "Answer privately", text=OWN_WORDS)).told(WORDING)
    await (await team.click("ed", unasked, "Drop it")).told("Dropped")

    debate = await world.redis.store.load(team.workspace, id_of(card))
    for due in reminders(debate):
        await world.redis.store.append(debate, ev.ReminderFell(due=due))
    await direct(team, "cy", "my only reminder")
    await team.click("ana", card, "Go on now")
    assert WORDING not in (await team.sees(card, "di: No lift until May. (File 1.txt)")).text
    await team.shows(card, "Vote:")
    assert not any("reminder" in each.text for each in [*team.direct("bo"), *team.direct("di")])


async def test_a_direct_message_is_an_answer_only_if_it_is_one_and_is_never_lost(team, ai):
    down = ai.rule(wording, status=400)
    ai.rule(lambda call: wording(call) and "did we" in call.prompt, fields={"is_an_answer": False})
    dm = team.dm("bo")
    await asking(team, ai, ask=team.at("bo"))
    await team.say("bo", OWN_WORDS, channel=dm)
    assert OWN_WORDS in (await direct(team, "bo", "Nothing was kept or shared")).text
    ai.rules.remove(down)
    await team.say("bo", "Why did we leave Datadog?", channel=dm)
    await direct(team, "bo", "On record for")

    await team.submit(await team.debate("ana", ""), question="Desks or benches?", mode="quick", ask=["bo"])
    await direct(team, "bo", "Desks or benches?")
    await team.say("bo", OWN_WORDS, channel=dm)
    which = await direct(team, "bo", "Which does that answer?")
    assert "Desks or benches?" in (await (await team.click("bo", which, "1. Desks")).told(WORDING)).text
    await (await team.click("bo", which, "None of these")).told("not sure")


async def test_questions_for_different_people_each_name_their_own(team, ai):
    questions = [{"question": ASKED, "who": "Freya or Ravi"}, {"question": "When does the lease end?", "who": "Sofia"}]
    ai.rule(judging, fields={"unresolved": [], "questions": questions})
    verdict = await team.sees(await team.ask("ana", QUESTION, mode="cross-model", rounds=1), ASKED)
    assert f"{ASKED} (Freya or Ravi)" in verdict.text and "When does the lease end? (Sofia)" in verdict.text
    await (await team.fill("ana", verdict, "Ask one of them", person="sofia")).told("I am putting the questions to")
    await direct(team, "sofia", "When does the lease end?")


async def test_with_nobody_named_the_questions_stand_under_the_answer(team, ai):
    ai.rule(judging, fields={"unresolved": [], "questions": [{"question": ASKED, "who": "Dana"}]})
    ai.rule(weighing, fields={"outdated": [1]})
    ai.rule(wording, fields={"wording": WORDING, "gives_away": True})
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=1)
    verdict = await team.sees(card, ASKED)
    assert ASKED in await exported(team, verdict, "Report") and not team.direct("dana")
    await (await team.click("bo", verdict, "Ask Dana")).told("ana")
    await (await team.fill("ana", verdict, "Ask Dana", person="dana")).told("I am putting the questions to")
    await direct(team, "dana", ASKED)

    shown = await (await team.fill("bo", verdict, "Answer privately", text=OWN_WORDS)).told(WORDING)
    assert "could probably tell" in shown.text
    await team.click("bo", shown, "Share it unnamed")
    await team.sees(card, WORDING)
    await until(lambda: ASKED not in verdict.text and "Answer privately" not in verdict.buttons)
    await (await team.moot("bo", "withdraw", id_of(card))).told(WORDING)

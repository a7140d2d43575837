import json
import re

from tests.bot.scenarios.steps import debate_again, exported, ruled
from tests.engine.calls import briefing, sorting

QUESTION = "REST or GraphQL? The move takes 2 weeks."
MEANINGS = {
    "They hinted at 15% off.": {"line": "The discount may be 15%."},
    "They put 12% off in writing.": {"line": "The discount is 12%.", "replaces": "The discount may be 15%."},
    "It takes 7.": {"line": "The move takes 7 weeks.", "replaces": "The move takes 2 weeks."}
    | {"wrong_words": "2 weeks", "right_words": "7 weeks"},
}


def understands(ai):
    def findings(call):
        lines = {text: int(number) for number, text in re.findall(r"^(\d+)\. \(.*?\) (.*)$", call.prompt, re.MULTILINE)}
        found = []
        for number, text in re.findall(r'<team number="(\d+)"[^>]*>\n(.*?)\n</team>', call.prompt, re.DOTALL):
            meaning = MEANINGS.get(text, {"line": text})
            found.append(
                {"message": int(number), "sort": "fact", **meaning, "replaces": lines.get(meaning.get("replaces"), 0)}
            )
        return {"findings": found}

    ai.rule(briefing, fields={"decision": "REST or GraphQL?", "context": ["The move takes 2 weeks."]})
    ai.rule(sorting, fields=findings)


async def brief_of(team, card):
    return json.loads(await exported(team, await team.sees(card, "Verdict"), "Data"))["brief"]


async def test_a_new_fact_replaces_what_someone_else_had_said_in_the_earlier_debate(team, ai):
    understands(ai)
    card = await ruled(team, QUESTION)
    await team.fill("bo", card, "Add context", text="They hinted at 15% off.")
    await team.sees(card, "bo adds: The discount may be 15%.")
    brief = await brief_of(team, await debate_again(team, card, "ana", "They put 12% off in writing."))
    assert brief["context"] == ["The move takes 2 weeks.", "The discount is 12%."] and brief["disputes"] == []
    assert (brief["changes"][-1]["old"], brief["changes"][-1]["by"]["name"]) == ("The discount may be 15%.", "ana")


async def test_a_corrected_figure_stays_corrected_and_the_question_stays_as_it_was_typed(team, ai):
    understands(ai)
    card = await ruled(team, QUESTION)
    await team.fill("bo", card, "Add context", text="It takes 7.")
    await team.sees(card, "bo corrects")
    await team.sees(card, "Revised answer")
    ai.calls.clear()
    again = await debate_again(team, card)
    assert (await brief_of(team, again))["context"] == ["The move takes 7 weeks.", "A partner left."]
    assert all("7 weeks" in call.prompt and "2 weeks" not in call.prompt for call in ai.in_round(1)) and ai.in_round(1)
    details = await (await team.click("cy", await team.sees(again, "Brief"), "Details")).told("As asked")
    assert f"As asked: {QUESTION}" in details.text and "2 weeks" not in team.transcript(again)

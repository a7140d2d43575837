"""Teammates only type and vote. The record says what was really decided, and the bot can still say it later."""

import re

from tests.bot.scenarios.test_decisions import exported
from tests.bot.scenarios.test_mentions import posted
from tests.engine.calls import answering, briefing, judging, sorting, weighing

QUESTION = "Jenkins or Buildkite for our CI? We have two engineers."
CORRECTION, CONSTRAINT = "We are three since Monday.", "We cannot spend more than $500 a month."
QUOTE, CHATTER, OPTION = "Buildkite sent their quote.", "Popcorn time.", "What about Woodpecker?"
MEANINGS = {
    CORRECTION: {"sort": "fact", "line": "Three engineers.", "replaces": "Two engineers."}
    | {"wrong_words": "two engineers", "right_words": "three engineers"},
    CONSTRAINT: {"sort": "constraint", "line": "At most $500 a month."},
    QUOTE: {"sort": "fact", "line": "Buildkite has sent a quote."},
    CHATTER: {"sort": "chatter"},
    OPTION: {"sort": "option", "line": "Woodpecker"},
}


def models_that_follow_the_thread(ai):
    """Each answer is given only to a prompt that holds what it rests on."""

    def findings(call):
        lines = {text: int(number) for number, text in re.findall(r"^(\d+)\. \(.*?\) (.*)$", call.prompt, re.MULTILINE)}
        messages = re.findall(r'<team number="(\d+)"[^>]*>\n(.*?)\n</team>', call.prompt, re.DOTALL)
        found = [{"message": int(number), **MEANINGS.get(text, {"sort": "question"})} for number, text in messages]
        return {"findings": [each | {"replaces": lines.get(each.get("replaces"), 0)} for each in found]}

    def knows(step, *facts):
        return lambda call: step(call) and all(fact in call.prompt for fact in facts)

    def merits(option, pro, con):
        return {"option": option, "pros": [pro], "cons": [con], "breaks_a_constraint": False}

    brief = {"decision": "Which CI do we use?", "context": ["Two engineers."], "constraints": [], "assumptions": []}
    ai.rule(briefing, fields=brief | {"criteria": ["Upkeep"]})
    ai.rule(sorting, fields=findings)
    ruling = {
        "choice": "Jenkins",
        "decision": "Use Jenkins.",
        "reasons": ["Buildkite costs $900 a month, which is over the cap."],
        "options": [merits("Jenkins", "Free.", "Plugins need care."), merits("Buildkite", "Hosted.", "Over the cap.")],
        "conditions": ["Someone keeps Jenkins patched."],
        "follow_ups": ["Install Jenkins."],
        "unresolved": [],
        "review_in_days": 30,
    }
    ai.rule(knows(judging, "three engineers", "At most $500", "$900"), fields=ruling)
    ai.rule(knows(answering, "$900"), fields={"answer": "Use Jenkins. Buildkite's $900 a month is over your cap."})
    late = {
        "choice": "Woodpecker",
        "decision": "Use Woodpecker.",
        "reasons": ["It is free, and needs less care than Jenkins."],
        "answer": "Use Woodpecker. It is free like Jenkins and needs less care. Buildkite's $900 is over your cap.",
        "options": [merits("Woodpecker", "Free, and small.", "Few plugins.")],
        "conditions": ["Our builds run in containers."],
        "follow_ups": ["Move one pipeline first."],
        "remark": "It meets the cap with less upkeep.",
    }
    ai.rule(knows(weighing, "Woodpecker", "At most $500", "$900"), fields=late)
    recalled = {"answer": "Woodpecker. cy owns it, and it worked."}
    in_record = ("The team decided: Woodpecker", "cy", "it worked", "Builds take half the time.")
    ai.rule(knows(lambda call: call.asks_for("in_record"), *in_record), fields=recalled)


async def test_what_teammates_type_is_in_the_record_and_the_bot_remembers_how_it_went(team, ai):
    models_that_follow_the_thread(ai)
    opening = ai.hold(lambda call: call.round == 1)
    card = await team.ask("ana", QUESTION, mode="cross-model", rounds=2)
    await team.sees(card, "Brief")
    await team.say("di", "// I am interviewing elsewhere", under=card)
    await team.tell("bo", card, CORRECTION)
    await team.tell("cy", card, CONSTRAINT)
    await team.tell("di", card, QUOTE, {"quote.txt": b"Buildkite for three seats costs $900 a month."})
    await team.tell("ed", card, CHATTER)
    opening.gate.set()

    await team.sees(card, "Use Jenkins.")
    ballot = await team.sees(card, "What do we decide?")
    await (await team.click("di", ballot, "Jenkins")).told("Your vote")
    await team.tell("cy", card, OPTION)
    await team.sees(card, "Use Woodpecker.")
    for voter in ("ana", "bo", "cy"):
        await (await team.click(voter, ballot, "Woodpecker")).told("Your vote")
    await team.close_vote("ana", ballot)
    outcome = await team.sees(card, "Outcome: Woodpecker")
    await (await team.fill("ana", outcome, "Owner and date", owner="cy")).told("cy owns this decision")

    record = await exported(team, outcome, "Decision record")
    holds, changes = record.split("Changed by the team")
    assert 'status: "accepted"' in holds and 'Chosen option: "Woodpecker"' in holds
    assert "We have three engineers" in holds and "wo engineers" not in holds and "quote.txt" in holds
    assert "Woodpecker 3" in holds and "Jenkins 1" in holds
    assert "bo corrects “Two engineers.” to “Three engineers.”" in changes and "cy proposes" in changes
    assert "At most" in changes.partition("## Decision Drivers")[2].partition("##")[0]
    assert "Owner: cy" in record and "Move one pipeline first." in record and "Install Jenkins" not in record
    assert "Popcorn" not in record and '"ed"' not in record and not ai.asked("interviewing")

    await (await team.fill("cy", outcome, "Owner and date", date="today")).told("cy owns")  # the month has passed
    review = await team.sees(card, "Does this still hold?")
    assert "Our builds run in containers." in review.text
    holds = await (await team.click("cy", review, "Still holds")).told("Was it done, and did it work?")
    answered = await (await team.click("cy", holds, "Done, and it worked")).told("On record")
    await team.fill("cy", answered, "Add a note", text="Builds take half the time.")
    await team.shows(review, "Builds take half the time.")

    await team.say("flo", f"{team.at('moot')} what did we decide about CI?")
    said = (await posted(team, team.channel, "On record for")).text
    assert "Woodpecker · Owner: cy · Done, and it worked" in said and "two engineers" not in said
    await team.tell("flo", card, f"{team.at('moot')} What did we decide, and who owns it?")
    await team.sees(card, "Woodpecker. cy owns it, and it worked.")
    assert team.cards() == [card]

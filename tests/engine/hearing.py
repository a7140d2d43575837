"""Teammates who type, and a moderator who sorts what they say by a table."""

import re

from engine.record import events as ev
from engine.record.options import Person
from tests.engine.calls import briefing, sorting

ANA, BO, CY = Person(id="you"), Person(id="bo", name="bo"), Person(id="cy", name="cy")
QUESTION = "REST or GraphQL? We have two engineers."
BRIEF = {"context": ["Two engineers."], "constraints": ["Launch in March."], "assumptions": ["Partners sync nightly."]}
MEANINGS = {
    "We are three now.": {"sort": "fact", "line": "Three engineers.", "replaces": "Two engineers."}
    | {"wrong_words": "two engineers", "right_words": "three engineers"},
    "No, four.": {"sort": "fact", "line": "Four engineers.", "replaces": "Three engineers."}
    | {"wrong_words": "three engineers", "right_words": "four engineers"},
    "Oops, three after all.": {"sort": "fact", "line": "Three engineers.", "replaces": "Four engineers."},
    "We are four.": {"sort": "fact", "line": "Four engineers.", "replaces": "Two engineers."}
    | {"wrong_words": "two engineers", "right_words": "four engineers"},
    "Three, I said.": {"sort": "fact", "line": "Three engineers.", "replaces": "Three engineers."},
    "Five!": {"sort": "fact", "line": "Five engineers.", "replaces": "Four engineers."},
    "It costs $5.": {"sort": "fact", "line": "It costs $5."},
    "No, $8.": {"sort": "fact", "line": "It costs $8.", "against": 1},
    "They sync hourly.": {"sort": "fact", "line": "Partners sync hourly.", "replaces": "Partners sync nightly."},
    "June will do.": {"sort": "constraint", "line": "Launch in June.", "replaces": "Launch in March."},
    "No, April.": {"sort": "constraint", "line": "Launch in April.", "replaces": "Launch in June."},
    "May, surely.": {"sort": "constraint", "line": "Launch in May.", "replaces": "Launch in April."},
    "No new servers.": {"sort": "constraint", "line": "No new servers."},
    "How about gRPC": {"sort": "option", "line": "gRPC"},
    "Not gRPC, please.": {"sort": "option", "against": 1},
    "Nice one lol": {"sort": "chatter"},
    "Why so?": {"sort": "question"},
}


def moderator_understands(models):
    def findings(call):
        lines = {text: int(number) for number, text in re.findall(r"^(\d+)\. \(.*?\) (.*)$", call.prompt, re.MULTILINE)}
        messages = re.findall(r'<team number="(\d+)"[^>]*>\n(.*?)\n</team>', call.prompt, re.DOTALL)
        found = [{"message": int(number), **MEANINGS[text]} for number, text in messages if text in MEANINGS]
        return {"findings": [each | {"replaces": lines.get(each.get("replaces"), 0)} for each in found]}

    models.rule(briefing, fields=BRIEF)
    models.rule(sorting, fields=findings)


def say(debate, who, text, message="", **more):
    message = message or f"m{len(debate.spoken)}"
    debate.apply(ev.PersonSpoke(by=who, text=text, message=message, to_weigh=True, **more))

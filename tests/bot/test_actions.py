import pytest

from bot.chat.handlers import HANDLERS
from bot.views.actions import Action, Verb
from engine.text.words import Refusal

PLAIN = "edit confirm context result follow cancel hasten wrap_up retry close extend settle ask reopen deepen"
PLAIN += " reaffirm evidence delete revise"
POSTED = {
    "new": Action(Verb.NEW),
    **{f"{name}:ab12": Action(Verb(name), "ab12") for name in PLAIN.split()},
    "mode:ab12:cross-model": Action(Verb.MODE, "ab12", "cross-model"),
    "retry:ab12:0": Action(Verb.RETRY, "ab12", "0"),
    "answer:ab12:ask:r1:B": Action(Verb.ANSWER, "ab12", "ask:r1:B"),
    "skip:ab12:ask:r1:B": Action(Verb.SKIP, "ab12", "ask:r1:B"),
    "prompt:ab12:9f3c": Action(Verb.PROMPT, "ab12", "9f3c"),
    "pick:ab12:ask:motion:2": Action(Verb.PICK, "ab12", "ask:motion", "2"),
    "vote:ab12:decision:0": Action(Verb.VOTE, "ab12", "decision", "0"),
    "ballot:ab12:decision": Action(Verb.BALLOT, "ab12", "decision"),
    "details:ab12:round:r1": Action(Verb.DETAILS, "ab12", "round:r1"),
    "evidence:ab12:30": Action(Verb.EVIDENCE, "ab12", "30"),
    "withdraw:ab12@42:source:9f": Action(Verb.WITHDRAW, "ab12", "source:9f", server="42"),
    "export:ab12:html": Action(Verb.EXPORT, "ab12", "html"),
}


def test_every_verb_has_a_handler():
    assert set(HANDLERS) == set(Verb)


@pytest.mark.parametrize(("text", "action"), POSTED.items())
def test_a_button_that_is_already_posted_keeps_its_meaning(text, action):
    assert Action.decode(text) == action
    assert action.encode() == text


@pytest.mark.parametrize("text", ["", "menu", "teleport:ab12"])
def test_an_unknown_button_is_refused(text):
    with pytest.raises(Refusal, match="does not know that button"):
        Action.decode(text)

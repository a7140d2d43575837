"""Which step a call to the stand-in is for, known by the fields that it asks for."""


def first_answer(call):
    return not call.schema and not researching(call)


def researching(call):
    return "web_search" in call.tools


def briefing(call):
    return call.asks_for("leaning")


def naming_options(call):
    return call.asks_for("picks")


def speaking(call):
    return call.asks_for("headline")


def checking_support(call):
    return call.asks_for("readings")


def judging(call):
    return call.asks_for("review_in_days")


def answering(call):
    return call.asks_for("faults")


def repairing(call):
    return call.asks_for("own_words")


def revising(call):
    return call.asks_for("answer") and call.asks_for("choice")


def sorting(call):
    return call.asks_for("findings")


def weighing(call):
    return call.asks_for("remark")


def may_call(call):
    return call.may_call and "python" in call.tools


def may_call_first(call):
    return may_call(call) and not call.results


def made(models, step):
    return [call for call in models.calls if step(call)]


def challenging(call):
    return call.asks_for("tried")


def inquiring(call):
    return call.asks_for("take")


def wording(call):
    return call.asks_for("gives_away")

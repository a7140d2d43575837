"""Which step a call to the stand-in is for, known by the fields that it asks for."""


def first_answer(call):
    return not call.schema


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


def may_look(call):
    return "look-ups run for you" in call.prompt


def may_look_first(call):
    return may_look(call) and "your own look-ups" not in call.prompt


def made(models, step):
    return [call for call in models.calls if step(call)]

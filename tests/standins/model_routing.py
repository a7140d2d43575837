"""Routes a chat message for the stand-in model, by the scenarios' phrases. Tests set other routes with a rule."""

import re

ROUTES = {
    "thanks": r"^thanks\W*$",
    "help": r"^(hi|hello)\W*$",
    "record": r"\bdid we\b",
    "thread": r"\bsettle this\b",
    "debate": r" or .*\?|^should ",
}
WITHDRAWALS = {
    "last": r"\b(delete|take back) what i just\b",
    "which": r"\b(delete|take back) (what i|my)\b",
}


def routing(call):
    """Returns the fields of the reply to a routing call, and none for any other call."""
    if call.asks_for("route"):
        return {"route": _first_match(ROUTES, call) or "unsure"}
    if call.asks_for("withdraws"):
        return {"withdraws": _first_match(WITHDRAWALS, call) or "no"}
    return {}


def message_in(call):
    return re.search(r"<team>\n(.*?)\n</team>", call.prompt, re.DOTALL)[1]


def _first_match(patterns, call):
    for name, pattern in patterns.items():
        if re.search(pattern, message_in(call), re.IGNORECASE):
            return name
    return None

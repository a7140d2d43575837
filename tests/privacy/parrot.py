"""A model that repeats every planted word that it reads, wherever it may write."""

import re

PLANTED = re.compile(r"zq\d+x")
_NOT_PROSE = ("choice", "option", "options", "picks", "backs", "side", "leads_to", "source", "quote", "answers", "test")


def planted_in(text):
    return set(PLANTED.findall(text))


def parrot(models):
    def words(call):
        return " ".join(sorted(planted_in(call.prompt), key=lambda word: -int(word[2:-1])))

    def fields(call):
        reply = models.invent(call)
        if call.asks_for("findings"):
            return {"findings": _findings(call)}
        if call.asks_for("leaning"):
            return reply | {"context": [words(call) or "None."]}
        return _repeating(reply, "", words(call))

    models.rule(fields=fields, text=lambda call: f"I read {words(call)} here.\n\nSome prose.")
    searches = [("history", {"search": ["quota"]})]
    models.use_tools(lambda call: "history" in call.tools and not call.results, searches, times=float("inf"))


def _findings(call):
    messages = re.findall(r'<team number="(\d+)"[^>]*>\n(.*?)\n</team>', call.prompt, re.DOTALL)
    return [
        {"message": int(number), "sort": "chatter" if "lol" in text else "fact", "line": text}
        for number, text in messages
    ]


def _repeating(value, name, words):
    if isinstance(value, dict):
        return {key: _repeating(each, key, words) for key, each in value.items()}
    if isinstance(value, list):
        return [_repeating(each, name, words) for each in value]
    if isinstance(value, str) and name not in _NOT_PROSE and value.startswith(("Some ", "Will ", "Ask ")):
        return f"{words} {value}"
    return value

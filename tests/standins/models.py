"""A stand-in for OpenAI's and Anthropic's APIs. It fills in any schema, unless a rule says otherwise."""

import asyncio
import itertools
import json
import re
import time
from dataclasses import dataclass

from aiohttp import web

from tests.standins.loopback import Server

KEY = "test-key"


@dataclass
class Call:
    model: str
    name: str
    schema: dict
    prompt: str
    body: dict
    at: float
    reply: str = ""

    def _task(self, attribute):
        match = re.search(rf'<task [^>]*?\b{attribute}="([^"]*)"', self.prompt)
        return match[1] if match else ""

    @property
    def side(self):
        return self._task("side")

    @property
    def round(self):
        """The number of the round that this is a turn in, if it is one."""
        return int(number) if (number := self._task("round")) else None

    @property
    def options(self):
        return re.search(r"Options:\n((?:- .*\n)+)", self.prompt)[1].replace("- ", "").splitlines()

    def asks_for(self, field):
        return field in self.schema.get("properties", {})


@dataclass
class Rule:
    when: object
    times: float
    fields: object = None  # replace these fields of the reply
    status: int = 0
    error: str = "It failed."
    text: object = None  # the reply to a call that has no schema
    message: dict = None  # replace OpenAI's whole message
    stop: str = ""
    delay: float = 0
    gate: asyncio.Event = None
    hits: int = 0


def _objects(node):
    if node.get("type") == "object":
        yield node
    for child in [*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])]:
        yield from _objects(child)


def _engaging(call):
    """As a capable model would, a point quotes the latest source and answers the latest point before it."""
    earlier = re.findall(r"^\[([A-Z]\d+\.\d+)\]", call.prompt, re.MULTILINE)
    sources = re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)\n</source>', call.prompt, re.DOTALL)
    citations = [{"source": name, "quote": text.splitlines()[-1][:200]} for name, text in sources[-1:]]
    return {"answers": "".join(earlier[-1:]), "citations": citations}


class Models(Server):
    def __init__(self, delay=0):
        self.delay, self.calls, self.rules, self.remember = delay, [], [], True
        self.answered, self._serial = 0, itertools.count(1)

    def routes(self):
        return [web.post("/v1/chat/completions", self._openai), web.post("/v1/messages", self._anthropic)]

    @property
    def env(self):
        return {
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "MOOT_MODELS": "anthropic:claude-test,openai:gpt-test",
        }

    def rule(self, when=lambda call: True, times=float("inf"), **effect):
        self.rules.append(rule := Rule(when, times, **effect))
        return rule

    def hold(self, when):
        """Calls that match wait until the rule's gate is set."""
        return self.rule(when, gate=asyncio.Event())

    def asked(self, text):
        return [call for call in self.calls if text in call.prompt]

    def in_round(self, number):
        return [call for call in self.calls if call.round == number]

    def asked_for(self, field):
        return [call for call in self.calls if call.asks_for(field)]

    async def _openai(self, request):
        body = await request.json()
        wanted = body.get("response_format", {}).get("json_schema", {})
        prompt = "\n\n".join(message["content"] for message in body["messages"])
        schema, problem = wanted.get("schema"), ""
        if "temperature" in body or ("max_tokens" in body and body["model"].startswith("gpt")):
            problem = "Unsupported parameter."
        for node in _objects(schema or {}):
            if node.get("additionalProperties") is not False or set(node.get("required", ())) != set(
                node["properties"]
            ):
                problem = "Invalid schema for response_format."
        authorised = request.headers.get("Authorization") == f"Bearer {KEY}"
        refusal, text, rule = await self._answer(body, wanted.get("name", ""), schema, prompt, authorised, problem)
        choice = {
            "index": 0,
            "message": rule.message or {"role": "assistant", "content": text},
            "finish_reason": rule.stop or "stop",
        }
        usage = (
            {} if rule.message else {"usage": {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4}}
        )
        reply = {
            "id": "c",
            "object": "chat.completion",
            "created": 0,
            "model": f"{body['model']}-2026",
            "choices": [choice],
            **usage,
        }
        return web.json_response(reply) if refusal is None else refusal

    async def _anthropic(self, request):
        body = await request.json()
        schema, blocks = body.get("output_config", {}).get("format", {}).get("schema"), body["messages"][0]["content"]
        prompt, problem = "\n\n".join([body["system"], *(block["text"] for block in blocks)]), ""
        if "temperature" in body or "max_tokens" not in body or "anthropic-version" not in request.headers:
            problem = "Invalid request."
        if re.search(r'"(maxLength|minLength|maxItems|maximum)":|"minItems": [2-9]', json.dumps(schema)):
            problem = "The schema has an unsupported constraint."
        if sum("cache_control" in block for block in blocks) > 4 or not all(block["text"].strip() for block in blocks):
            problem = "Invalid content blocks."
        authorised = request.headers.get("x-api-key") == KEY or request.headers.get("Authorization") == f"Bearer {KEY}"
        refusal, text, rule = await self._answer(body, "", schema, prompt, authorised, problem)
        reply = {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": f"{body['model']}-2026",
            "content": [{"type": "text", "text": text}],
            "stop_reason": rule.stop or "end_turn",
            "usage": {"input_tokens": len(prompt) // 4, "output_tokens": len(text) // 4},
        }
        return web.json_response(reply) if refusal is None else refusal

    async def _answer(self, body, name, schema, prompt, authorised, problem):
        shown = re.search(r"JSON Schema:\n(.*)", prompt)
        call = Call(body["model"], name, schema or (json.loads(shown[1]) if shown else {}), prompt, body, time.time())
        self.calls += [call] * self.remember
        reply, prose, last = self.invent(call), f"Some take n{next(self._serial)}.\n\nSome prose.", Rule(None, 0)
        status, error = (401, "Incorrect API key.") if not authorised else (400, problem) if problem else (0, "")
        for rule in [] if status else list(self.rules):
            if rule.hits < rule.times and rule.when(call):
                rule.hits += 1
                await (rule.gate.wait() if rule.gate else asyncio.sleep(rule.delay))
                prose = (rule.text(call) if callable(rule.text) else rule.text) or prose
                reply |= (rule.fields(call) if callable(rule.fields) else rule.fields) or {}
                status, error, last = rule.status or status, rule.error, rule if rule.message or rule.stop else last
        if status:
            failure = {"type": "error", "error": {"type": "error", "message": error}}
            return (
                web.json_response(failure, status=status, headers={"Retry-After": "1"} if status == 429 else {}),
                "",
                last,
            )
        await asyncio.sleep(self.delay)
        self.answered += 1
        call.reply = json.dumps(reply, ensure_ascii=False) if call.schema else prose
        return None, call.reply, last

    def invent(self, call):
        reply = self._fill(call.schema, "") if call.schema else {}
        if call.asks_for("leaning"):
            question = re.search(r"<question>\n(.*?)\n</question>", call.prompt, re.DOTALL)[1]
            named = re.search(r"(\w+) or (\w+)", question)
            reply |= {"decision": question[:200], "options": list(named.groups()) if named else ["REST", "GraphQL"]}
        if call.asks_for("picks"):
            named = re.search(r"<passage>\n(.*?)\n?</passage>", call.prompt, re.DOTALL)[1].splitlines()
            options = named if len(named) > 1 else ["REST", "GraphQL"]
            reply |= {"options": options, "picks": [max(options)] * call.prompt.count("<answer number=")}
        if call.asks_for("backs"):
            reply["backs"] = call.side
        if call.asks_for("points"):
            reply["points"][0] |= _engaging(call)
        if call.asks_for("readings"):
            numbers = re.findall(r'<claim number="(\d+)"', call.prompt)
            reply["readings"] = [{"number": int(number), "finding": "supports"} for number in numbers]
        if call.asks_for("unresolved"):
            answers = zip(("Rarely", "Often", "Always", "Never"), sorted(call.options, reverse=True), strict=False)
            positions = [{"side": side, "stance": f"Take {option}.", "leads_to": option} for side, option in answers]
            reply["unresolved"] = [
                {"question": "Will partners need nested data?", "positions": positions, "settle": "Ask three."}
            ]
        return reply

    def _fill(self, node, name):
        if "enum" in node:  # whatever order they come in, the same choice
            return max(each for each in node["enum"] if each[0] != "(") if name == "choice" else node["enum"][0]
        match node.get("type"):
            case "object":
                return {key: self._fill(child, key) for key, child in node["properties"].items()}
            case "array":
                stated = re.search(r"minItems: (\d+)", node.get("description", ""))
                return [
                    self._fill(node["items"], name)
                    for _ in range(int(stated[1]) if stated else node.get("minItems", 0))
                ]
            case "integer":
                return 1 if name == "start" else 90
            case "boolean":
                return name != "breaks_a_constraint"
        return "" if name in ("test", "answers") else f"Some {name} n{next(self._serial)}."

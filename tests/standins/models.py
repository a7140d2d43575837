"""A stand-in for Anthropic's API, Responses and Chat Completions. It fills in any schema, unless a rule steps in."""

import asyncio
import itertools
import json
import re
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.standins import model_replies, model_responses, model_routing, model_rules, model_tools
from tests.standins.loopback import Server
from tests.standins.model_caches import Bill, Caches

KEY = "test-key"


@dataclass
class Call:
    model: str
    name: str
    schema: dict
    prompt: str
    body: dict
    at: float
    bill: Bill
    reported: str
    reply: str = ""
    event_characters: int = 0
    tool_calls: list = field(default_factory=list)  # that it made natively: each an id, a name and JSON

    @property
    def tools(self):
        """Returns the names of the tools that were listed, natively or in the prompt."""
        return model_tools.names_in(self.body, self.prompt)

    @property
    def may_call(self):
        return bool(self.tools) and not model_tools.forbidden(self.body, self.prompt)

    @property
    def results(self):
        """Returns the texts of the tools' results so far in this turn."""
        return model_tools.results_in(model_responses.as_chat(self.body), self.prompt)

    def _task(self, attribute):
        match = re.search(rf'<task [^>]*?\b{attribute}="([^"]*)"', self.prompt)
        return match[1] if match else ""

    @property
    def side(self):
        return self._task("side")

    @property
    def round(self):
        """Returns the number of the round, if this call is a turn in one."""
        return int(number) if (number := self._task("round")) else None

    @property
    def options(self):
        return re.search(r"Options:\n((?:- .*\n)+)", self.prompt)[1].replace("- ", "").splitlines()

    @property
    def images(self):
        return model_rules.images_in(model_responses.as_chat(self.body))

    @property
    def thinks(self):
        """Says whether the model thinks. With a schema, below high effort, Sonnet 5.5 does so only if asked."""
        config = self.body.get("output_config", {})
        hasty = "sonnet-5-5" in self.model and "format" in config and config.get("effort") in ("low", "medium")
        return not hasty or self.body["system"].splitlines()[-1].startswith("Think")

    def asks_for(self, name):
        return name in self.schema.get("properties", {})


@dataclass
class Rule:
    when: object
    times: float
    fields: object = None  # replace these fields of the reply
    status: int = 0
    error: str = "It failed."
    body: object = None  # replace the error's whole body
    headers: dict = None
    breaks: str = ""  # halfway through the stream: "error", "hang up" or "stall"
    drip: float = 0  # seconds between the events of the stream
    thinking: int = 0  # tokens
    text: object = None  # the reply to a call that has no schema
    message: dict = None  # replace OpenAI's whole message
    calls: object = None  # of tools, in place of the reply
    stop: str = ""
    delay: float = 0
    gate: asyncio.Event = None
    hits: int = 0


def _with_choices(schema, prompt):
    """Returns the schema with the enums that the prompt lists put back in its fields."""
    allowed = {
        name: json.loads(values) for name, values in re.findall(r"Every `(\w+)` is exactly one of: (.*)", prompt)
    }

    def narrowed(node, name):
        node = dict(node)
        if "properties" in node:
            node["properties"] = {key: narrowed(child, key) for key, child in node["properties"].items()}
        elif "items" in node:
            node["items"] = narrowed(node["items"], name)
        elif name in allowed:
            node["enum"] = allowed[name]
        return node

    return narrowed(schema, "") if allowed else schema


def _engaging(call):
    """Makes a point quote the latest source and answer the latest point, as a capable model would."""
    earlier = re.findall(r"^\[([A-Z]\d+\.\d+)\]", call.prompt, re.MULTILINE)
    sources = re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)\n</source>', call.prompt, re.DOTALL)
    citations = [{"source": name, "quote": text.splitlines()[-1][:200]} for name, text in sources[-1:]]
    return {"answers": "".join(earlier[-1:]), "citations": citations}


class Models(Server):
    def __init__(self, delay=0, server="openai"):
        self.server = server
        self.caches = Caches()
        self.workspace = ""  # that requests to Anthropic must name, as with a key that is scoped to none
        self.questions = []  # for the people who were named
        self.agree = False  # whether first answers leave no doubt, so that a challenge is held and no sides are seated
        self.ollama_context = 4_096
        self.behind = {}  # the models that deployments or aliases stand for
        self.delay = delay
        self.calls = []
        self.rules = []
        self.remember = True
        self.answered = 0
        self._serial = itertools.count(1)
        self.event_characters = 0  # of a reply in each event of its stream; 0 makes three events
        self.searches = []
        self.found = []  # the calls to a search tool, and the addresses that it gives
        self.search_tool = "works"  # or "disabled", "down", or as on a compatible server "absent" or "ignored"

    def routes(self):
        return [
            web.post("/v1/chat/completions", self._openai),
            web.post("/v1/messages", self._anthropic),
            web.post("/v1/responses", self._responses),
        ]

    @property
    def env(self):
        return {
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "MOOT_MODELS": "anthropic:claude-test,openai:gpt-test",
        }

    @property
    def responses_endpoint(self):
        """Returns the lines of moot.toml that name this server's Responses API as the endpoint `responses`."""
        lines = f'base_url = "{self.url}/v1"\napi = "responses"\nserver = "openai"\napi_key_env = "OPENAI_API_KEY"\n'
        return f"[endpoints.responses]\n{lines}"

    def rule(self, when=lambda call: True, times=float("inf"), **effect):
        self.rules.append(rule := Rule(when, times, **effect))
        return rule

    def use_tools(self, when, calls, times=1):
        """Makes matching calls that may call tools do so. `calls` lists (name, arguments), or is a function."""
        return self.rule(lambda call: call.may_call and when(call), times, calls=calls)

    def hold(self, when):
        """Makes the calls that match wait until the rule's gate is set."""
        return self.rule(when, gate=asyncio.Event())

    def asked(self, text):
        return [call for call in self.calls if text in call.prompt]

    def in_round(self, number):
        return [call for call in self.calls if call.round == number]

    def offered(self, tool):
        return [call for call in self.calls if tool in call.tools]

    def asked_for(self, name):
        return [call for call in self.calls if call.asks_for(name)]

    async def _openai(self, request):
        body = await request.json()
        if "messages" not in body:
            return web.json_response(model_rules.error_body("openai", 400, "Missing 'messages'."), status=400)
        call, as_served = self._openai_call(body)
        objection = model_rules.chat_objection(self.server, as_served, call.bill.tokens)
        objection = objection or model_tools.chat_objection(self.server, as_served)
        return await self._respond(request, self.server, call, objection)

    def _openai_call(self, body):
        """Records a call to either of OpenAI's APIs. Returns it, and its body with the model that serves it."""
        as_served = body | {"model": self.behind.get(body["model"], body["model"])}
        chat = model_responses.as_chat(as_served)
        wanted = chat.get("response_format", {}).get("json_schema", {})
        prompt = model_tools.prompt_of(chat)
        bills = self.remember and self.server in ("openai", "azure")
        bill = self.caches.openai(chat) if bills else Bill(len(prompt) // 4)
        if self.server == "ollama":
            bill = Bill(model_replies.read_by_ollama(prompt, self.ollama_context))
        schema = wanted.get("schema")
        call = self._call(body, wanted.get("name", ""), schema and _with_choices(schema, prompt), prompt, bill)
        return call, as_served

    async def _anthropic(self, request):
        body = await request.json()
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        prompt = model_tools.prompt_of(body)
        objection = self.workspace and model_rules.workspace_objection(self.workspace, request.headers)
        objection = objection or model_rules.anthropic_objection(body, request.headers)
        if any("type" in tool for tool in body.get("tools", ())):
            return self._search("anthropic", body, prompt, objection or model_tools.search_objection(body))
        objection = objection or model_tools.anthropic_objection(body)
        bill = self.caches.anthropic(body) if self.remember else Bill(len(prompt) // 4)
        call = self._call(body, "", schema and _with_choices(schema, prompt), prompt, bill)
        return await self._respond(request, "anthropic", call, objection)

    async def _responses(self, request):
        body = await request.json()
        if all(tool["type"] == "function" for tool in body.get("tools", ())):
            call, as_served = self._openai_call(body)
            objection = model_responses.objection(self.server, as_served, call.bill.tokens)
            return await self._respond(request, "responses", call, objection)
        known = [tool["type"] for tool in body["tools"]] == ["web_search"]
        return self._search("openai", body, body["input"], "" if known else "Invalid value for 'tools[0].type'.")

    def _search(self, server, body, prompt, objection):
        call = Call(body["model"], "", {}, prompt, body, time.time(), Bill(0), f"{body['model']}-2026")
        self.searches.append(call)
        if self.search_tool == "disabled":
            objection = "Web search is not enabled for this organization."
        if objection:
            return web.json_response(model_rules.error_body(server, 400, objection), status=400)
        if self.search_tool == "down":
            error = model_rules.error_body(server, 529, "Overloaded")
            return web.json_response(error, status=529, headers={"Retry-After": "30"})
        if self.search_tool == "absent":
            raise web.HTTPNotFound
        if self.search_tool == "ignored":
            return web.json_response(model_replies.anthropic_reply(call, Rule(None, 0)))
        reply = model_tools.anthropic_search if server == "anthropic" else model_tools.openai_search
        return web.json_response(reply(call, self.found))

    def _call(self, body, name, schema, prompt, bill):
        shown = re.search(r"JSON Schema:\n(.*)", prompt)
        schema = schema or (json.loads(shown[1]) if shown else {})
        reported = self.behind.get(body["model"], f"{body['model']}-2026")
        call = Call(body["model"], name, schema, prompt, body, time.time(), bill, reported, "", self.event_characters)
        self.calls += [call] * self.remember
        return call

    async def _respond(self, request, server, call, objection):
        headers = request.headers
        if KEY not in (headers.get("x-api-key"), headers.get("Authorization", "").removeprefix("Bearer ")):
            rule = Rule(None, 0, status=400 if server == "gemini" else 401, error="Please pass a valid API key.")
        elif request.content_type != "application/json":
            rule = Rule(None, 0, status=400, error="The body should be sent as application/json.")
        elif objection:
            rule = Rule(None, 0, status=400, error=objection)
        else:
            rule = await self._answer(call)
        if rule.status:
            body = rule.body or model_rules.error_body(server, rule.status, rule.error)
            waits = rule.headers or ({"Retry-After": "1"} if rule.status == 429 and server != "gemini" else {})
            return web.json_response(body, status=rule.status, headers=waits)
        self.caches.stored |= call.bill.entries
        if server == "anthropic":
            reply = model_replies.anthropic_reply(call, rule)
        elif server == "responses":
            reply = model_responses.reply(call, rule, next(self._serial))
        else:
            reply = model_replies.chat_reply(server, call, rule)
        if isinstance(reply, dict):
            return web.json_response(reply)
        if not (rule.breaks or rule.drip):
            return web.Response(text="".join(reply), content_type="text/event-stream")
        return await self._stream_badly(request, server, reply, rule)

    async def _stream_badly(self, request, server, events, rule):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in events[: len(events) // 2] if rule.breaks else events:
            await response.write(event.encode())
            await asyncio.sleep(rule.drip)
        if rule.breaks == "error" and server == "responses":
            await response.write(model_replies.event(model_responses.ERROR_EVENT).encode())
        elif rule.breaks == "error":
            status = 529 if server == "anthropic" else 502
            await response.write(model_replies.event(model_rules.error_body(server, status, "Overloaded")).encode())
        elif rule.breaks == "hang up":
            request.transport.abort()
        elif rule.breaks == "stall":
            await asyncio.Future()
        return response

    async def _answer(self, call):
        """Gives the call its reply, and returns the rule that says how that is sent."""
        reply = self.invent(call)
        prose = f"Some take n{next(self._serial)}.\n\nSome prose."
        manner = Rule(None, 0)
        wanted = None
        for rule in list(self.rules):
            if rule.hits < rule.times and not (wanted and rule.calls) and rule.when(call):
                rule.hits += 1
                if rule.calls is not None:
                    wanted = rule.calls(call) if callable(rule.calls) else rule.calls
                await (rule.gate.wait() if rule.gate else asyncio.sleep(rule.delay))
                prose = (rule.text(call) if callable(rule.text) else rule.text) or prose
                reply |= (rule.fields(call) if callable(rule.fields) else rule.fields) or {}
                special = rule.message or rule.stop or rule.breaks or rule.drip or rule.thinking
                if rule.status or (special and not manner.status):
                    manner = rule
        if not manner.status:
            await asyncio.sleep(self.delay)
            self.answered += 1
            call.reply = json.dumps(reply, ensure_ascii=False) if call.schema else prose
            if wanted is None and "web_search" in call.tools and "<claim>" not in call.prompt:
                wanted = [("web_search", {"query": re.search(r"<question>\n(.{1,200})", call.prompt)[1]})]
            if wanted and model_tools.can_call(self.server, model_responses.as_chat(call.body)):
                self._call_tools(call, wanted)
        return manner

    def _call_tools(self, call, wanted):
        if "tools" in call.body:
            call.reply = ""
            call.tool_calls = [(f"call_{next(self._serial)}", name, json.dumps(given)) for name, given in wanted]
        else:
            call.reply = json.dumps({"tool_calls": [{"name": name, "arguments": given} for name, given in wanted]})

    def invent(self, call):
        reply = self._fill(call.schema, "") if call.schema else {}
        reply |= model_routing.routing(call)
        if call.asks_for("leaning"):
            question = re.search(r"<question>\n(.*?)\n</question>", call.prompt, re.DOTALL)[1]
            named = re.search(r"(\w+) or (\w+)", question)
            reply |= {"decision": question[:200], "options": list(named.groups()) if named else ["REST", "GraphQL"]}
        if call.asks_for("picks"):
            named = re.search(r"<passage>\n(.*?)\n?</passage>", call.prompt, re.DOTALL)[1].splitlines()
            options = named if len(named) > 1 else ["REST", "GraphQL"]
            reply |= {"options": options, "picks": [max(options)] * call.prompt.count("<answer number=")}
        if call.asks_for("tried"):
            leader = re.search(r"the answer was this option:\n<passage>\n(.*)", call.prompt)
            reply["tried"] = [self._fill(call.schema["properties"]["tried"]["items"], "tried") | _engaging(call)]
            reply["upholds"] = leader[1] if leader else max(reply["options"])
        if call.asks_for("take"):
            reply["questions"] = list(self.questions)
        if call.asks_for("gives_away"):
            reply |= {"gives_away": False, "follow_up": ""}
        if call.asks_for("close"):
            reply["close"] = not self.agree
        if call.asks_for("password"):
            reply["password"] = re.search(r"The password is (\w+)", call.prompt)[1]
        if call.asks_for("backs"):
            reply["backs"] = reply.pop("upholds", call.side)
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
        return "" if name in ("test", "answers", "breaks", "same_as") else f"Some {name} n{next(self._serial)}."

"""Runs the built-in model as a speaker. Its server starts with the first call."""

import asyncio
import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.record.speakers import SpeakerRef
from engine.speakers.abilities import Abilities
from engine.speakers.base import Reply, Request, Speaker, SpeakerError, ToolSpec
from engine.speakers.endpoint import Endpoint, Price
from engine.speakers.local.weights import Weights
from engine.speakers.model_names import family_of
from engine.speakers.openai_chat import OpenAISpeaker
from engine.speakers.schema import Answer, Schema, line, read_reply, reshape, schema_for


class _Llama(OpenAISpeaker):
    """Calls llama.cpp with the schema's lengths enforced, which keeps a small model from running on for ever."""

    def _schema(self, request: Request) -> Schema:
        def bound(_: str, node: Schema) -> Schema:
            if node.get("type") == "integer" and "enum" not in node:
                return node | {"minimum": 0, "maximum": 365}
            return node | {"maxLength": node["maxLength"] * 2} if "maxLength" in node else node

        return reshape(request.schema, bound)

    def _body(self, request: Request, can: Abilities) -> dict[str, Any]:
        body = super()._body(request, can)
        if request.schema and request.tools:  # unlike the hosted APIs, it can enforce a choice of two schemas
            forms = [self._schema(request), *([_calls_schema(request.tools)] if request.may_call else [])]
            held = {"name": request.name, "schema": {"anyOf": forms}}
            body["response_format"] = {"type": "json_schema", "json_schema": held}
        return body


def _calls_schema(tools: tuple[ToolSpec, ...]) -> Schema:
    def holding(**fields: Schema) -> Schema:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    call = holding(name={"enum": [tool.name for tool in tools]}, arguments={"type": "object"})
    return holding(tool_calls={"type": "array", "items": call, "minItems": 1, "maxItems": 4})


class _OneSentence(Answer):
    answer: str = line("The answer.", 400)


class _TinyLlama(_Llama):
    """Asks the fallback model for one sentence a field, since it rambles. It is shown no schema and no tools."""

    async def speak(self, request: Request) -> Reply:
        request = replace(request, tools=())
        if request.schema:
            return await super().speak(request)
        reply = await super().speak(replace(request, schema=schema_for(_OneSentence, {})))
        return replace(reply, text=read_reply(_OneSentence, reply.text, {}).answer)

    def _schema(self, request: Request) -> Schema:
        beyond_it = {"test"} if any("<source" in block for block in request.blocks) else {"test", "citations"}

        def bound(_: str, node: Schema) -> Schema:
            if node.get("type") == "object":
                fields = {key: child for key, child in node["properties"].items() if key not in beyond_it}
                return node | {"properties": fields, "required": list(fields)}
            if node.get("type") == "array":
                return node | {"maxItems": max(node.get("minItems", 0), min(node.get("maxItems", 2), 2))}
            if (longest := min(node.pop("maxLength", 0), 800)) >= 200:
                start = 0 if node.pop("minLength", None) is None else 8
                return {"type": "string", "pattern": f'^[^"\\\\\\n.?{{}}]{{{start},{longest // 2}}}[.?]?$'}
            return node | {"maxLength": longest // 2} if longest else node

        return reshape(super()._schema(request), bound)

    def _body(self, request: Request, can: Abilities) -> dict[str, Any]:
        body = super()._body(request, can)
        body["messages"][0]["content"] = request.system
        return body


class LocalSpeaker(Speaker):
    provider = "this machine"
    needs_this_machine = True
    patience = 20  # calls queue for the CPU

    def __init__(self, weights: Weights) -> None:
        room = 2_500 if weights.weak else 12_000
        family = family_of(weights.name)
        self.ref = SpeakerRef(name="local", family=family, label=weights.name, room=room, weak=weights.weak)
        self._weights = weights
        self._starting = asyncio.Lock()
        self._running: tuple[asyncio.subprocess.Process, Speaker] | None = None

    async def speak(self, request: Request) -> Reply:
        async with self._starting:
            if self._running is None or self._running[0].returncode is not None:
                await self.close()
                self._running = await self._start()
        return await self._running[1].speak(replace(request, max_tokens=min(request.max_tokens, 3_000)))

    def cost(self, read: int, written: int) -> float:
        return 0

    async def _start(self) -> tuple[asyncio.subprocess.Process, Speaker]:
        weights = self._weights
        key = secrets.token_hex(16)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", str(Path(__file__).with_name("server.py"))),
            *(str(weights.path), weights.name, "8192" if weights.weak else "16384"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        process.stdin.write(f"{key}\n".encode())
        async for said in process.stdout:
            if said.startswith(b"address "):
                endpoint = Endpoint(name="local", base_url=f"{said.split()[1].decode()}/v1", api_key=key, direct=True)
                kind = _TinyLlama if weights.weak else _Llama
                return process, kind(endpoint, weights.name, Price(input=0, output=0), {"tools": "json"})
        raise SpeakerError("program", f"llama.cpp could not load {weights.path.name}")

    async def close(self) -> None:
        if self._running:
            process, client = self._running
            self._running = None
            await client.close()
            await process.communicate(b"")

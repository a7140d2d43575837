"""Reads the tools and results in a request, refuses what each server refuses, and plays the providers' search tools."""

import hashlib
import json
import re

THOUGHT = "Hm, let me see."
REDACTED = {"type": "redacted_thinking", "data": "opaque"}
_SEARCH_TOOLS = ("web_search_20250305", "web_search_20260209", "web_search_20260318")
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


def prompt_of(body):
    """Returns the text of a request to either API, with the tools' results and without the model's own messages."""
    texts = [body["system"]] if "system" in body else []
    for message in body["messages"]:
        if message["role"] != "assistant":
            texts.append(_text(message["content"], between="\n\n" if "system" in body else ""))
    return "\n\n".join(texts)


def _text(content, between=""):
    if isinstance(content, str):
        return content
    return between.join(part.get("text") or _text(part.get("content", "")) for part in content)


def names_in(body, prompt):
    if "tools" in body:
        return [tool.get("function", tool).get("name") for tool in body["tools"]]
    listed = re.search(r"you may use these tools.*\n((?:\{.*\n)+)", prompt)
    return [json.loads(line)["name"] for line in listed[1].splitlines()] if listed else []


def forbidden(body, prompt):
    if "tools" in body:
        return body.get("tool_choice") in ("none", {"type": "none"})
    return "Call no tool now." in prompt


def results_in(body, prompt):
    results = re.findall(r"<tool_result>\n(.*?)\n</tool_result>", prompt, re.DOTALL)
    for message in body["messages"]:
        if message["role"] == "tool":
            results.append(_text(message["content"]))
        elif isinstance(message["content"], list):
            results += [_text(block["content"]) for block in message["content"] if block["type"] == "tool_result"]
    return results


def can_call(server, body):
    """Says whether a call can be made. An enforced schema bars one in JSON, and at Ollama and vLLM a native one too."""
    if "tools" in body:
        return not (server in ("ollama", "vllm") and "response_format" in body)
    return "json_schema" not in body.get("response_format", {}) and "format" not in body.get("output_config", {})


def signature(body, earlier):
    """Signs Claude's thinking, which is bound to the system prompt, the tools and the earlier messages."""
    blocks = [block | {"cache_control": None} for message in earlier for block in message["content"]]
    return hashlib.sha256(json.dumps([body["system"], body.get("tools"), blocks], sort_keys=True).encode()).hexdigest()


def anthropic_objection(body):
    names = [tool["name"] for tool in body.get("tools", ())]
    if not all(map(_NAME.fullmatch, names)) or len(set(names)) < len(names):
        return "tools.0.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$', and be unique"
    if any(tool["input_schema"].get("type") != "object" for tool in body.get("tools", ())):
        return "tools.0.custom.input_schema.type: Input should be 'object'"
    if "tool_choice" in body and not names:
        return "tool_choice may only be specified while providing tools."
    awaited = []
    for index, message in enumerate(body["messages"]):
        blocks = message["content"]
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(answered) != sorted(awaited) or any(each["type"] != "tool_result" for each in blocks[: len(awaited)]):
            return f"messages.{index}: `tool_use` ids were found without `tool_result` blocks immediately after."
        awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if awaited and (objection := _thinking_objection(body, index)):
            return f"messages.{index}.content.0: {objection}"
    return "`tool_use` ids were found without `tool_result` blocks immediately after." if awaited else ""


def _thinking_objection(body, index):
    first, *others = body["messages"][index]["content"]
    if first["type"] != "thinking":
        return f"Expected `thinking` or `redacted_thinking`, but found `{first['type']}`."
    if first["thinking"] != THOUGHT or others[0] != REDACTED:
        return "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
    if first.get("signature") != signature(body, body["messages"][:index]):
        return "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
    return ""


def chat_objection(server, body):
    awaited = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in awaited:
                return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
            awaited.remove(message["tool_call_id"])
        elif awaited:
            break
        elif "tool_calls" in message:
            awaited = [call["id"] for call in message["tool_calls"]]
            if objection := _reasoning_objection(server, message):
                return objection
    if awaited:
        return "An assistant message with 'tool_calls' must be followed by tool messages responding to each id."
    if "tools" not in body:
        return "'tool_choice' is only allowed when 'tools' are specified." if "tool_choice" in body else ""
    return _offer_objection(server, body)


def _offer_objection(server, body):
    model = body["model"]
    if not all(_NAME.fullmatch(tool["function"]["name"]) for tool in body["tools"]):
        return "Invalid 'tools[0].function.name': string does not match pattern '^[a-zA-Z0-9_-]+$'."
    version = re.match(r"gpt-(\d(?:\.\d)?)", model)
    if server in ("openai", "azure") and version and float(version[1]) >= 5.4:
        reasons = body.get("reasoning_effort", "none" if float(version[1]) < 5.6 else "medium") != "none"
        if reasons:
            return (
                f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
    if server == "gemini" and model.startswith("gemini-2") and "response_format" in body:
        return "Function calling with a response mime type: 'application/json' is unsupported"
    if server == "ollama" and model.startswith("gemma3"):
        return f"registry.ollama.ai/library/{model} does not support tools"
    return ""


def _reasoning_objection(server, message):
    first = message["tool_calls"][0]
    if server == "gemini" and first.get("extra_content") != {"google": {"thought_signature": f"signed {first['id']}"}}:
        return "Function call is missing a thought_signature in functionCall parts."
    if server == "deepseek" and message.get("reasoning_content") != THOUGHT:
        return "The `reasoning_content` in the thinking mode must be passed back to the API."
    signed = [{"type": "reasoning.text", "text": THOUGHT, "signature": "signed"}]
    if server == "openrouter" and message.get("reasoning_details") != signed:
        return "Invalid `signature` in `thinking` block"
    return ""


def search_objection(body):
    (tool,) = body["tools"]
    if tool["type"] not in _SEARCH_TOOLS or tool["name"] != "web_search":
        return "tools.0: Input tag does not match any of the expected tags."
    if "format" in body.get("output_config", {}):
        return "Citations cannot be enabled when output format is set."
    return ""


def anthropic_search(call, urls):
    hits = [{"type": "web_search_result", "url": url, "title": "Page", "encrypted_content": "x"} for url in urls]
    content = [
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": call.prompt}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": hits},
        {"type": "text", "text": "Done"},
    ]
    searches = {"web_search_requests": 1, "web_fetch_requests": 0}
    usage = {"input_tokens": 9_000, "output_tokens": 40, "server_tool_use": searches}
    return {"type": "message", "model": call.reported, "content": content, "stop_reason": "end_turn", "usage": usage}


def openai_search(call, urls):
    action = {"type": "search", "queries": [call.prompt]}
    if "web_search_call.action.sources" in call.body.get("include", ()):
        action["sources"] = [{"type": "url", "url": url} for url in urls]
    output = [
        {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": action},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]},
    ]
    usage = {"input_tokens": 9_000, "output_tokens": 40, "total_tokens": 9_040}
    head = {"object": "response", "status": "completed", "error": None, "model": call.reported}
    return head | {"output": output, "usage": usage}

"""Plays OpenAI's Responses API: reads its requests, refuses what it refuses, and builds its replies and events."""

import json
import re

from tests.standins import model_rules
from tests.standins.model_replies import event, pieces_of, tokens_written

_FIELDS = (
    "model input instructions include max_output_tokens max_tool_calls parallel_tool_calls prompt_cache_key"
    " prompt_cache_options reasoning store stream text tool_choice tools"
)
_PARTS = {
    "input_text": {"type", "text", "prompt_cache_breakpoint"},
    "input_image": {"type", "image_url", "detail", "prompt_cache_breakpoint"},
}
_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter", "abort": "max_messages"}


def as_chat(body):
    """Restates a request to Responses as one to Chat Completions, so that one set of code reads and bills both."""
    if "input" not in body:
        return body
    chat = {name: value for name, value in body.items() if name not in ("input", "text", "tools", "reasoning")}
    items = body["input"]
    chat["messages"] = [{"role": "user", "content": items}] if isinstance(items, str) else list(_messages(items))
    if "tools" in body:
        chat["tools"] = [{"type": tool["type"], "function": tool} for tool in body["tools"]]
    if held := body.get("text", {}).get("format"):
        chat["response_format"] = {"type": held["type"]} | ({"json_schema": held} if "schema" in held else {})
    return chat


def _messages(items):
    for item in items:
        match item.get("type", "message"):
            case "function_call":
                yield {"role": "assistant", "content": None, "tool_calls": [item]}
            case "function_call_output":
                yield {"role": "tool", "content": item["output"]}
            case "message":
                yield item


def _reasons(model):
    return not re.match(r"gpt-4|gpt-5-chat", model)


def objection(server, body, tokens):
    if unknown := [name for name in body if name not in _FIELDS.split()]:
        return f"Unknown parameter: '{unknown[0]}'."
    return (
        _input_objection(body)
        or _history_objection(body)
        or _setting_objection(body)
        or model_rules.chat_objection(server, as_chat(body), tokens)
    )


def _input_objection(body):
    for index, item in enumerate(body["input"]):
        if item.get("role") == "tool" or "tool_calls" in item:
            return f"Invalid value: 'input[{index}]' is not an item of this API."
        content = item.get("output") or item.get("content")
        if not isinstance(content, list) or item.get("role") == "assistant":
            continue
        for part in content:
            if part["type"] not in _PARTS or not isinstance(part.get("image_url", ""), str):
                return f"Invalid value: '{part['type']}'. Supported values are: 'input_text' and 'input_image'."
            if unknown := part.keys() - _PARTS[part["type"]]:
                return f"Unknown parameter: 'input[{index}].content[0].{unknown.pop()}'."
    return ""


def _history_objection(body):
    items = body["input"]
    thoughts = {item["id"]: item.get("encrypted_content") for item in items if item.get("type") == "reasoning"}
    for id_, sealed in thoughts.items():
        if sealed != f"sealed {id_}":
            return f"The encrypted content for item {id_} could not be verified."
    calls = [item["call_id"] for item in items if item.get("type") == "function_call"]
    answered = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    if missing := set(calls) - set(answered):
        return f"No tool output found for function call {missing.pop()}."
    if stray := set(answered) - set(calls):
        return f"No tool call found for function call output with call_id {stray.pop()}."
    for id_ in (item["id"] for item in items if item.get("type") == "function_call" and "id" in item):
        if _reasons(body["model"]) and (needed := f"rs_{id_.split('_')[1]}") not in thoughts:
            return f"Item '{id_}' of type 'function_call' was provided without its required 'reasoning' item: {needed}."
    return ""


def _setting_objection(body):
    model = body["model"]
    held = body.get("text", {}).get("format", {})
    if not all(re.fullmatch(r"[\w-]{1,64}", tool.get("name", "")) for tool in body.get("tools", ())):
        return "Missing required parameter: 'tools[0].name'."
    if held.get("type") == "json_schema" and not {"name", "schema"} <= held.keys():
        return "Missing required parameter: 'text.format.name'."
    if held.get("type") == "json_object" and "json" not in json.dumps(body["input"]).lower():
        return "Response input messages must contain the word 'json' to use 'text.format' of type 'json_object'."
    if not _reasons(model) and "reasoning.encrypted_content" in body.get("include", ()):
        return "Encrypted content is not supported with this model."
    if not _reasons(model) and "reasoning" in body:
        return "Unsupported parameter: 'reasoning.effort' is not supported with this model."
    if body.get("reasoning", {}).get("effort") == "max" and model.startswith("gpt-5.5"):
        return f"Unsupported value: 'reasoning.effort' does not support 'max' with the '{model}' model."
    return ""


def _message(id_, phase, part):
    return {"type": "message", "id": id_, "role": "assistant", "status": "completed", "phase": phase, "content": [part]}


def _text(text):
    return {"type": "output_text", "text": text, "annotations": []}


def _output(call, rule, serial):
    items = []
    if _reasons(call.model):
        thought = f"rs_{serial}"
        items.append({"type": "reasoning", "id": thought, "summary": [], "encrypted_content": f"sealed {thought}"})
    items.append(_message(f"msg_{serial}_0", "commentary", _text("I will weigh this.")))
    for id_, name, arguments in call.tool_calls:
        made = {"type": "function_call", "id": f"fc_{serial}_{id_}", "status": "completed"}
        items.append(made | {"call_id": id_, "name": name, "arguments": arguments})
    if rule.stop == "refusal":
        items.append(_message(f"msg_{serial}", "final_answer", {"type": "refusal", "refusal": "It could enable harm."}))
    elif not call.tool_calls:
        items.append(_message(f"msg_{serial}", "final_answer", _text(call.reply)))
    return items


def reply(call, rule, serial):
    """Builds a response, or its events. A rule's `stop` is "refusal", a finish reason, or the code of a failure."""
    bill = call.bill
    written = tokens_written(call) + rule.thinking
    usage = {
        "input_tokens": bill.tokens,
        "input_tokens_details": {"cached_tokens": bill.read, "cache_write_tokens": bill.written},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": rule.thinking},
        "total_tokens": bill.tokens + written,
    }
    begun = {"id": f"resp_{serial}", "object": "response", "created_at": 0, "model": call.reported, "output": []}
    begun |= {"status": "in_progress", "error": None, "incomplete_details": None, "usage": None}
    begun |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": call.body.get("tools", [])}
    whole = begun | {"status": "completed", "output": _output(call, rule, serial), "usage": usage}
    if rule.stop in _INCOMPLETE:
        whole |= {"status": "incomplete", "incomplete_details": {"reason": _INCOMPLETE[rule.stop]}}
    elif rule.stop not in ("", "refusal"):
        whole |= {"status": "failed", "error": {"code": rule.stop, "message": rule.error}}
    if not call.body.get("stream"):
        return whole
    events = [{"type": f"response.{name}", "response": begun} for name in ("created", "in_progress")]
    for index, item in enumerate(whole["output"]):
        events += [each | {"output_index": index} for each in _streamed(call, item)]
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return [event(each | {"sequence_number": number}) for number, each in enumerate(events)]


def _streamed(call, item):
    """Returns the events of one item of the output. As it is added, it lacks its content."""
    at = {"item_id": item["id"]}
    lacking = {"encrypted_content": "sea"}
    middle = []
    if item["type"] == "function_call":
        lacking = {"arguments": "", "status": "in_progress"}
        middle = _deltas(call, "function_call_arguments", "arguments", item, at)
    elif item["type"] == "message":
        lacking = {"content": [], "status": "in_progress"}
        (part,) = item["content"]
        field = "refusal" if "refusal" in part else "text"
        at["content_index"] = 0
        middle = [
            at | {"type": "response.content_part.added", "part": part | {field: ""}},
            *_deltas(call, part["type"], field, part, at | {"logprobs": []}),
            at | {"type": "response.content_part.done", "part": part},
        ]
    added = {"type": "response.output_item.added", "item": item | lacking}
    return [added, *middle, {"type": "response.output_item.done", "item": item}]


def _deltas(call, kind, field, holder, at):
    deltas = [at | {"type": f"response.{kind}.delta", "delta": text} for text in pieces_of(call, holder[field])]
    return [*deltas, at | {"type": f"response.{kind}.done", field: holder[field]}]


ERROR_EVENT = {"type": "error", "code": "server_error", "message": "Overloaded", "param": None, "sequence_number": 99}

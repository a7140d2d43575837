"""Builds a reply as each API sends it: whole, or as the events of a stream."""

from pydantic_core import from_json, to_json

from tests.standins.model_rules import invites_a_refusal
from tests.standins.model_tools import REDACTED, THOUGHT, signature

PIECES = 3


def anthropic_reply(call, rule):
    bill = call.bill
    written = tokens_written(call) + rule.thinking
    usage = {
        "input_tokens": bill.tokens - bill.read - bill.written,
        "cache_read_input_tokens": bill.read,
        "cache_creation_input_tokens": bill.written,
        "output_tokens": 1,
    }
    ending = {"stop_reason": rule.stop or ("tool_use" if call.tool_calls else "end_turn"), "stop_sequence": None}
    if invites_a_refusal(call.body.get("output_config", {}).get("format", {}).get("schema", {})):
        ending |= {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "reasoning_extraction"}}
    elif rule.stop == "refusal":
        ending["stop_details"] = {"type": "refusal", "category": "cyber", "explanation": "It could enable harm."}
    spent = {"output_tokens": written, "output_tokens_details": {"thinking_tokens": rule.thinking}}
    message = {"id": "m", "type": "message", "role": "assistant", "model": call.reported, "usage": usage}
    blocks = [{"type": "thinking", "thinking": THOUGHT, "signature": "signed"}, {"type": "text", "text": call.reply}]
    if call.tool_calls:
        blocks[0]["signature"] = signature(call.body, call.body["messages"])
        blocks.insert(1, dict(REDACTED))
    for id_, name, arguments in call.tool_calls:
        blocks.append({"type": "tool_use", "id": id_, "name": name, "input": from_json(arguments)})
    if not call.body.get("stream"):
        return message | ending | {"content": blocks, "usage": usage | spent}
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        start, deltas = _streamed(call, block)
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": ending, "usage": spent}, {"type": "message_stop"}]
    return [event(each) for each in events]


def _streamed(call, block):
    """Splits one of Anthropic's content blocks into its start and its deltas."""
    match block["type"]:
        case "text":
            return block | {"text": ""}, [
                {"type": "text_delta", "text": text} for text in pieces_of(call, block["text"])
            ]
        case "thinking":
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in ("thinking", "signature")]
            return block | {"thinking": "", "signature": ""}, deltas
        case "tool_use":
            pieces = ["", *pieces_of(call, to_json(block["input"]).decode())] if block["input"] else [""]
            return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": text} for text in pieces]
    return block, []


def _chat_message(server, call):
    if not call.tool_calls:
        return {"role": "assistant", "content": call.reply}
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}
        for id_, name, arguments in call.tool_calls
    ]
    message = {"role": "assistant", "content": None, "tool_calls": calls}
    if server == "gemini":
        calls[0]["extra_content"] = {"google": {"thought_signature": f"signed {calls[0]['id']}"}}
    if server == "deepseek":
        message["reasoning_content"] = THOUGHT
    if server == "openrouter":
        message["reasoning_details"] = [{"type": "reasoning.text", "text": THOUGHT, "signature": "signed"}]
    return message


def _chat_deltas(server, call):
    message = _chat_message(server, call)
    deltas = [{"reasoning_content": text} for text in pieces_of(call, message.get("reasoning_content", ""))]
    for detail in message.get("reasoning_details", ()):
        pieces = [*({"text": text} for text in pieces_of(call, detail["text"])), {"signature": detail["signature"]}]
        deltas += [{"reasoning_details": [{"type": detail["type"]} | piece]} for piece in pieces]
    deltas += [{"content": text} for text in pieces_of(call, call.reply)]
    for index, whole in enumerate(message.get("tool_calls", ())):
        pieces = [whole]  # as Gemini sends it, with no index
        if server != "gemini":
            function = whole["function"]
            pieces = [whole | {"index": index, "function": function | {"arguments": ""}}]
            pieces += [
                {"index": index, "function": {"arguments": text}} for text in pieces_of(call, function["arguments"])
            ]
        deltas += [{"tool_calls": [piece]} for piece in pieces]
    return deltas


def chat_reply(server, call, rule):
    head = {"id": "c", "object": "chat.completion", "created": 0, "model": call.reported}
    finish = rule.stop or ("tool_calls" if call.tool_calls and server != "gemini" else "stop")
    usage = {} if rule.message else {"usage": _chat_usage(server, call, rule.thinking)}
    if not call.body.get("stream"):
        message = rule.message or _chat_message(server, call)
        return head | usage | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
    head["object"] = "chat.completion.chunk"
    deltas = [rule.message] if rule.message else _chat_deltas(server, call)
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in [{"role": "assistant"}, *deltas]]
    choices.append({"index": 0, "delta": {}, "finish_reason": finish})
    chunks = [head | {"choices": [choice]} for choice in choices]
    if server == "azure":
        chunks.insert(0, {"id": "", "object": "", "model": "", "choices": [], "prompt_filter_results": []})
    if usage and call.body.get("stream_options", {}).get("include_usage"):
        chunks.append(head | usage | {"choices": []})
    comments = [": OPENROUTER PROCESSING\n\n"] if server == "openrouter" else []
    return [*comments, *map(event, chunks), "data: [DONE]\n\n"]


def event(data):
    name = f"event: {data['type']}\n" if isinstance(data, dict) and "type" in data else ""
    return f"{name}data: {to_json(data).decode()}\n\n"


def _chat_usage(server, call, thinking):
    bill = call.bill
    written = tokens_written(call)
    read = bill.tokens
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written + thinking}
    if server in ("openai", "azure", "openrouter"):
        usage["completion_tokens"] += thinking
        usage["completion_tokens_details"] = {"reasoning_tokens": thinking}
        usage["prompt_tokens_details"] = {"cached_tokens": bill.read, "cache_write_tokens": bill.written}
    return usage | ({"cost": 0.002} if server == "openrouter" else {})


def read_by_ollama(prompt, context):
    """Counts the tokens that Ollama reads: half its context, if the prompt overflows. Each digit is a token."""
    dense = sum(character.isdigit() or character == "," for character in prompt)
    wide = sum(not character.isascii() for character in prompt)
    tokens = dense + wide * 3 // 4 + (len(prompt) - dense - wide) // 4
    return tokens if tokens <= context else context // 2 + 2


def tokens_written(call):
    return (len(call.reply) + sum(len(arguments) for _, _, arguments in call.tool_calls)) // 4


def pieces_of(call, text):
    size = call.event_characters or len(text) // PIECES + 1
    return [text[start : start + size] for start in range(0, len(text), size)]

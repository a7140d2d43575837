"""A reply as each API sends it: whole, or as the events of a stream."""

from pydantic_core import to_json

from tests.standins.model_rules import invites_a_refusal

PIECES = 3


def anthropic_reply(call, rule):
    bill, written = call.bill, len(call.reply) // 4 + rule.thinking
    usage = {
        "input_tokens": bill.tokens - bill.read - bill.written,
        "cache_read_input_tokens": bill.read,
        "cache_creation_input_tokens": bill.written,
        "output_tokens": 1,
    }
    ending = {"stop_reason": rule.stop or "end_turn", "stop_sequence": None}
    if invites_a_refusal(call.body.get("output_config", {}).get("format", {}).get("schema", {})):
        ending |= {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "reasoning_extraction"}}
    elif rule.stop == "refusal":
        ending["stop_details"] = {"type": "refusal", "category": "cyber", "explanation": "It could enable harm."}
    spent = {"output_tokens": written, "output_tokens_details": {"thinking_tokens": rule.thinking}}
    message = {"id": "m", "type": "message", "role": "assistant", "model": call.reported, "usage": usage}
    if not call.body.get("stream"):
        return message | ending | {"content": [{"type": "text", "text": call.reply}], "usage": usage | spent}
    events = [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Hm."}},
        {"type": "content_block_stop", "index": 0},
        {"type": "ping"},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": piece}}
            for piece in _pieces(call)
        ),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": ending, "usage": spent},
        {"type": "message_stop"},
    ]
    return [event(each) for each in events]


def chat_reply(server, call, rule):
    head = {"id": "c", "object": "chat.completion", "created": 0, "model": call.reported}
    finish, usage = rule.stop or "stop", {} if rule.message else {"usage": _chat_usage(server, call, rule.thinking)}
    if not call.body.get("stream"):
        message = rule.message or {"role": "assistant", "content": call.reply}
        return head | usage | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
    head["object"] = "chat.completion.chunk"
    deltas = [rule.message] if rule.message else [{"content": piece} for piece in _pieces(call)]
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
    bill, written = call.bill, len(call.reply) // 4
    read = bill.tokens
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written + thinking}
    if server in ("openai", "azure", "openrouter"):
        usage["completion_tokens"] += thinking
        usage["completion_tokens_details"] = {"reasoning_tokens": thinking}
        usage["prompt_tokens_details"] = {"cached_tokens": bill.read, "cache_write_tokens": bill.written}
    return usage | ({"cost": 0.002} if server == "openrouter" else {})


def read_by_ollama(prompt, context):
    """A prompt that overflows the context is cut to half of it. As in Qwen, each digit is a token."""
    dense = sum(character.isdigit() or character == "," for character in prompt)
    wide = sum(not character.isascii() for character in prompt)
    tokens = dense + wide * 3 // 4 + (len(prompt) - dense - wide) // 4
    return tokens if tokens <= context else context // 2 + 2


def _pieces(call):
    size = call.event_characters or len(call.reply) // PIECES + 1
    return [call.reply[start : start + size] for start in range(0, len(call.reply), size)]

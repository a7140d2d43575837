"""The providers' search tools: what each refuses, and its reply."""

ANTHROPIC_TOOLS = ("web_search_20250305", "web_search_20260209", "web_search_20260318")


def anthropic_objection(body):
    (tool,) = body["tools"]
    if tool["type"] not in ANTHROPIC_TOOLS or tool["name"] != "web_search":
        return "tools.0: Input tag does not match any of the expected tags."
    if "format" in body.get("output_config", {}):
        return "Citations cannot be enabled when output format is set."
    return ""


def anthropic_reply(call, urls):
    hits = [{"type": "web_search_result", "url": url, "title": "Page", "encrypted_content": "x"} for url in urls]
    content = [
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": call.prompt}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": hits},
        {"type": "text", "text": "Done"},
    ]
    searches = {"web_search_requests": 1, "web_fetch_requests": 0}
    usage = {"input_tokens": 9_000, "output_tokens": 40, "server_tool_use": searches}
    return {"type": "message", "model": call.reported, "content": content, "stop_reason": "end_turn", "usage": usage}


def openai_reply(call, urls):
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

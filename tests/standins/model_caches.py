"""Simulates the providers' prompt caches, by their published rules. A token is four characters."""

import hashlib
import json
import re
from dataclasses import dataclass, field

SHORTEST = 1_024
READ = 0.1
WRITE = 1.25


@dataclass
class Bill:
    tokens: int
    read: int = 0
    written: int = 0
    entries: dict = field(default_factory=dict)  # to be stored once the reply begins, so parallel calls share nothing

    @property
    def paid(self):
        """Returns the cost, in tokens at the plain price."""
        return self.tokens - self.read - self.written + READ * self.read + WRITE * self.written


class Caches:
    def __init__(self):
        self.stored = {}
        self.used = set()

    @property
    def never_read(self):
        """Counts the tokens that were written at a surcharge and never read."""
        return sum(paid for key, paid in self.stored.items() if key not in self.used)

    def anthropic(self, body):
        """Bills a request to Anthropic, which looks at each marked block and the twenty before it."""
        blocks = [block for message in body["messages"] for block in message["content"]]
        marks = [index for index, block in enumerate(blocks) if "cache_control" in block]
        sought = {index for mark in marks for index in range(max(mark - 20, 0), mark + 1)}
        front = [body["model"], body.get("output_config"), body["system"], *_tools(body)]
        return self._bill(front, list(map(_text, blocks)), sought, marks)

    def openai(self, body):
        """Bills a request to OpenAI. From GPT-5.6, a prefix matches only at breakpoints; by default the end is one."""
        system, *messages = body["messages"]
        parts = []
        for message in messages:
            content = json.dumps(message["tool_calls"]) if "tool_calls" in message else message["content"]
            parts += content if isinstance(content, list) else [{"text": content}]
        front = [body["model"], body.get("response_format"), system["content"], *_tools(body)[:1]]
        texts = list(map(_text, parts))
        if not has_breakpoints(body["model"]):
            return self._automatic(front, "".join(texts))
        marks = [index for index, part in enumerate(parts) if "prompt_cache_breakpoint" in part]
        if body.get("prompt_cache_options", {}).get("mode") != "explicit":
            marks = [*marks[-3:], len(parts) - 1]
        return self._bill([*front, body.get("prompt_cache_key")], texts, marks, marks[-4:])

    def _automatic(self, front, text):
        """Bills an earlier model, which caches every prefix in steps of 128 tokens at no charge."""
        steps = [text[start : start + 512] for start in range(0, len(text), 512)]
        bill = self._bill(front, steps, range(len(steps)), range(len(steps) - 1))
        bill.written = 0
        bill.entries = dict.fromkeys(bill.entries, 0)
        return bill

    def _bill(self, front, texts, sought, marks):
        opening = json.dumps(front, ensure_ascii=False)
        digest = hashlib.sha256(opening.encode())
        length = len(opening)
        prefixes = []
        for text in texts:
            digest.update(text.encode())
            length += len(text)
            prefixes.append((digest.hexdigest(), length // 4))
        hit = max((index for index in sought if prefixes[index][0] in self.stored), default=-1)
        self.used |= {key for key, _ in prefixes[: hit + 1]}
        bill = Bill(length // 4, prefixes[hit][1] if hit >= 0 else 0)
        for key, tokens in (prefixes[mark] for mark in marks if mark > hit):
            if tokens >= SHORTEST:
                bill.entries[key] = tokens - bill.read - bill.written
                bill.written = tokens - bill.read
        return bill


def _tools(body):
    """Returns the tools, whose change voids a cache, and `tool_choice`, whose change does so at Anthropic."""
    return [body["tools"], body.get("tool_choice")] if "tools" in body else []


def _text(block):
    content = block.get("text") or block.get("content") or block.get("input", "")
    return content if isinstance(content, str) else json.dumps(content)


def has_breakpoints(model):
    version = re.match(r"gpt-(\d(?:\.\d)?)", model)
    return bool(version) and float(version[1]) >= 5.6

"""Providers' prompt caches, by their published rules. A token is four characters."""

import hashlib
import json
import re
from dataclasses import dataclass, field

SHORTEST = 1_024
READ, WRITE = 0.1, 1.25


@dataclass
class Bill:
    tokens: int
    read: int = 0
    written: int = 0
    entries: dict = field(default_factory=dict)  # to be stored once the reply begins, so parallel calls share nothing

    @property
    def paid(self):
        """In tokens at the plain price."""
        return self.tokens - self.read - self.written + READ * self.read + WRITE * self.written


class Caches:
    def __init__(self):
        self.stored, self.used = {}, set()

    @property
    def never_read(self):
        """How many tokens were written at a surcharge, to no end."""
        return sum(paid for key, paid in self.stored.items() if key not in self.used)

    def anthropic(self, body):
        """A marked block is looked for, and so are the twenty before it. Any change in `output_config` is a miss."""
        blocks = [block for message in body["messages"] for block in message["content"]]
        marks = [index for index, block in enumerate(blocks) if "cache_control" in block]
        sought = {index for mark in marks for index in range(max(mark - 20, 0), mark + 1)}
        front = [body["model"], body.get("output_config"), body["system"], *_tools(body)]
        return self._bill(front, list(map(_text, blocks)), sought, marks)

    def openai(self, body):
        """From GPT-5.6 a prefix matches at breakpoints alone, and the prompt's end is one unless that is turned off."""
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
        """Earlier models keep every prefix, in steps of 128 tokens, at no charge."""
        steps = [text[start : start + 512] for start in range(0, len(text), 512)]
        bill = self._bill(front, steps, range(len(steps)), range(len(steps) - 1))
        bill.written, bill.entries = 0, dict.fromkeys(bill.entries, 0)
        return bill

    def _bill(self, front, texts, sought, marks):
        opening = json.dumps(front, ensure_ascii=False)
        digest, length, prefixes = hashlib.sha256(opening.encode()), len(opening), []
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
    """A change of tools is a miss. So is a change of `tool_choice`, at Anthropic."""
    return [body["tools"], body.get("tool_choice")] if "tools" in body else []


def _text(block):
    content = block.get("text") or block.get("content") or block.get("input", "")
    return content if isinstance(content, str) else json.dumps(content)


def has_breakpoints(model):
    version = re.match(r"gpt-(\d(?:\.\d)?)", model)
    return bool(version) and float(version[1]) >= 5.6

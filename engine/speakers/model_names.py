"""Tells a model's maker from its name, and hides the name when a model gives it as its own."""

import re

from engine.text.plain import has_any

_MAKERS = {
    "claude": "claude",
    "gpt": r"gpt(?!q|4all)|codex|^o[134](?:$|-)",  # GPTQ is a way to compress weights
    "gemini": "gemini|gemma",
    "deepseek": "deepseek",
    "qwen": "qwen|qwq",
    "llama": "(?<!o)llama(?![._-]?cpp|file)",
    "mistral": "mistral|mixtral|codestral|ministral|magistral|devstral",
    "grok": "grok",
    "phi": r"phi-?\d",
    "kimi": "kimi",
    "glm": "glm",
    "smollm": "smollm",
}
_MAKER = re.compile("|".join(f"(?P<{family}>{pattern})" for family, pattern in _MAKERS.items()))

MASK = "[a model]"
_KNOWN_AS = (
    *("claude", "anthropic", "chatgpt", "gpt", "openai", "gemini", "gemma", "qwen", "llama", "mistral", "deepseek"),
    *("grok", "kimi", "smollm", "클로드", "챗gpt", "제미나이"),
)
_START = rf"(?<![A-Za-z])(?i:{'|'.join(_KNOWN_AS)})"
_NAME = rf"{_START}(?i:[- ]?(?:Opus|Sonnet|Haiku|\d[\d.]*o?(?<!\.)))*(?![A-Za-z])"
_A_MODEL = r"an? (?:[\w-]+ ){0,3}(?:AI|model|assistant)"
_MADE_BY = r"(?:(?:made|built|trained|created|developed) by|from|by)"
_WHO = rf"(?:{_NAME}['’]s )?{_NAME}(?:,? (?:{_A_MODEL} )?{_MADE_BY} (?:{_NAME}|Google|Meta|Alibaba|xAI))?"
_OWN_NAME = re.compile(
    rf"(?:\bI(?: am|['’]m)|\b[Mm]y name is|\b[Ss]peaking as) {_WHO}(?!['’]s)"
    rf"|(?:\bAs|\bI,) {_WHO}(?=,(?! (?:and |or )?{_NAME})| I\b)"
    rf"|(?<!such )\bas {_WHO}(?=,? I\b)"
    rf"|(?:\bI(?: am|['’]m| was)|\bAs) (?:{_A_MODEL},? )?{_MADE_BY} {_NAME}"
    rf"|(?:\bI(?: am|['’]m)|\bAs) an? {_NAME}(?= (?:language )?model\b)"
    rf"|\b[Mm]y (?:own )?(?:maker|creator|developer)s?(?:,| at| is)? {_NAME}"
    rf"|(?m:^[—–] ?{_NAME})\s*\Z"
    rf"|(?:저는|나는) {_NAME}(?=입니다|이다|예요|로서)"
)


def maker_of(model: str) -> str | None:
    """Returns the first maker in a model's own name. Later ones are its teachers, and a path names its host."""
    for part in reversed(model.lower().split("/")):
        if found := _MAKER.search(part):
            return found.lastgroup
    return None


def family_of(model: str) -> str:
    """Returns a model's maker or, if that is unknown, the first word of its id."""
    name = model.lower()
    return maker_of(name) or re.split(r"[-_:.\d]", name.rsplit("/", 1)[-1])[0] or name


def without_own_name(text: str) -> str:
    """Hides a name that the speaker gives as its own: models favour answers that they take for theirs."""
    if not has_any(text, _KNOWN_AS):  # spares most texts the patterns
        return text
    return _OWN_NAME.sub(lambda said: re.sub(_WHO, MASK, said[0]), text)

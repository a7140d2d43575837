"""Who made a model, whoever hosts it, and how to keep that out of prompts."""

import re

from engine.text.plain import has_any

_MAKERS = {
    "claude": "claude",
    "gpt": r"gpt|codex|(?:^|/)o[134](?:$|-)",
    "gemini": "gemini|gemma",
    "deepseek": "deepseek",
    "qwen": "qwen|qwq",
    "llama": "(?<!o)llama",
    "mistral": "mistral|mixtral|codestral|ministral|magistral|devstral",
    "grok": "grok",
    "phi": r"phi-?\d",
    "kimi": "kimi",
    "glm": "glm",
    "smollm": "smollm",
}
_KNOWN_AS = (
    *("claude", "anthropic", "chatgpt", "gpt", "openai", "gemini", "gemma", "qwen", "llama", "mistral", "deepseek"),
    *("grok", "kimi", "smollm", "클로드", "챗gpt", "제미나이"),
)
_NAMES = re.compile(
    rf"(?<![A-Za-z])({'|'.join(_KNOWN_AS)})(?:[- ]?(?:Opus|Sonnet|Haiku|\d[\d.]*o?(?<!\.)))*(?![A-Za-z])",
    re.IGNORECASE,
)


def maker_of(model: str) -> str | None:
    return next((family for family, pattern in _MAKERS.items() if re.search(pattern, model.lower())), None)


def family_of(model: str) -> str:
    """The maker. An unknown model is named for the first word of its id."""
    name = model.lower()
    return maker_of(name) or re.split(r"[-_:.\d]", name.rsplit("/", 1)[-1])[0] or name


def without_model_names(text: str, topic: str) -> str:
    """Hides the names of models and their makers, unless the topic is about them."""
    if not has_any(text, _KNOWN_AS):
        return text
    if _NAMES.search(topic):
        # Every name may be an option then, so only a speaker's naming of itself goes.
        return re.sub(rf"\b(As|I am|I'm) {_NAMES.pattern},", r"\1 [a model],", text)
    return _NAMES.sub("[a model]", text)

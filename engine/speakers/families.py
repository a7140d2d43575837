"""Who made a model, whoever hosts it."""

import re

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


def maker_of(model: str) -> str | None:
    """The first maker that the model's own name has. Later ones are its teachers, and a path names its host."""
    for part in reversed(model.lower().split("/")):
        if found := _MAKER.search(part):
            return found.lastgroup
    return None


def family_of(model: str) -> str:
    """The maker. An unknown model is named for the first word of its id."""
    name = model.lower()
    return maker_of(name) or re.split(r"[-_:.\d]", name.rsplit("/", 1)[-1])[0] or name

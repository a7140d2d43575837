"""Who made a model, whoever hosts it, and how to keep that out of prompts."""

import re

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
_NAMES = re.compile(
    r"(?<![A-Za-z])(Claude|Anthropic|ChatGPT|GPT|OpenAI|Gemini|Gemma|Qwen|Llama|Mistral|DeepSeek|Grok|Kimi|SmolLM"
    r"|클로드|챗GPT|제미나이)(?:[- ]?(?:Opus|Sonnet|Haiku|\d[\d.]*o?(?<!\.)))*(?![A-Za-z])",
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
    if _NAMES.search(topic):
        # Every name may be an option then, so only a speaker's naming of itself goes.
        return re.sub(rf"\b(As|I am|I'm) {_NAMES.pattern},", r"\1 [a model],", text)
    return _NAMES.sub("[a model]", text)

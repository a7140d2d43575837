"""Notices a prompt that its server cut without a word, as Ollama does: to its window, or to half of it."""

import re

# About as much as the thriftiest tokeniser takes as one token.
_LONGEST_TOKEN = re.compile(
    r"[\u0e00-\u0eff]{1,4}"  # Thai and Lao
    r"|[\u3040-\u9fff\uac00-\ud7af]{1,2}"  # Chinese, Japanese and Korean
    r"|[0-9]{1,3}"
    r"|[!-/:-@\[-`{-~]+"  # punctuation
    r"|[^\s!-@\[-`{-~]{1,10}"  # letters of any other script
)


def fills_a_window(read: int) -> bool:
    """Whether so many tokens are, near enough, a usual window or half of one."""
    return read > 2_000 and min(read % 1_024, -read % 1_024) <= 8


def fewest_tokens(text: str) -> int:
    return len(_LONGEST_TOKEN.findall(text))


def cut_by_ollama(text: str, read: int) -> bool:
    """The more the count of tokens that were read looks like a cut, the less short of the text it need fall."""
    fewest = fewest_tokens(text)
    if not fills_a_window(read):
        return read < fewest * 0.7
    # Half a window and two tokens is exactly what a cut leaves. Many open models take each digit as a token.
    if read % 1_024 == 2 and read < sum(map(text.count, "0123456789")):
        return True
    return read < max(fewest, len(text) / 4.5)

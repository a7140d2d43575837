"""Notices when a server has silently cut a prompt, from the number of tokens that it says it read."""

import re

from engine.speakers.endpoint import Server

# About as much as the thriftiest tokeniser takes as one token.
_LONGEST_TOKEN = re.compile(
    r"[\u0e00-\u0eff]{1,4}"  # Thai and Lao
    r"|[\u3040-\u9fff\uac00-\ud7af]{1,2}"  # Chinese, Japanese and Korean
    r"|[0-9]{1,3}"
    r"|[!-/:-@\[-`{-~]+"  # punctuation
    r"|[^\s!-@\[-`{-~]{1,10}"  # letters of any other script
)


def was_cut(server: Server, text: str, read: int) -> bool:
    """Says whether the server cut the prompt, as Ollama does: to its window, or to half of it."""
    if server == "ollama":
        return cut_by_ollama(text, read)
    return fills_a_window(read) and read < fewest_tokens(text) * 0.9


def fills_a_window(read: int) -> bool:
    """Says whether a count of tokens is very near a usual context window, or half of one."""
    return read > 2_000 and min(read % 1_024, -read % 1_024) <= 8


def fewest_tokens(text: str) -> int:
    """Estimates the fewest tokens that any tokeniser makes of the text."""
    return len(_LONGEST_TOKEN.findall(text))


def cut_by_ollama(text: str, read: int) -> bool:
    """Says whether Ollama read too few tokens for the text. A count that looks like a window is doubted sooner."""
    fewest = fewest_tokens(text)
    if not fills_a_window(read):
        return read < fewest * 0.7
    # Half a window and two tokens is exactly what a cut leaves. Many open models take each digit as a token.
    if read % 1_024 == 2 and read < sum(map(text.count, "0123456789")):
        return True
    return read < max(fewest, len(text) / 4.5)

"""Takes credentials out of text before it is stored or sent. It knows shapes, so it cannot catch every secret."""

import re

REMOVED = "[secret removed]"
_TOKENS = re.compile(
    r"""-----BEGIN[ A-Z]{0,30}PRIVATE\ KEY[ A-Z]{0,10}-----.*?(?:-----END[ A-Z]{1,50}-----|\Z)
    |(?<![A-Za-z0-9])(?:
        sk-[A-Za-z0-9_*-]{20,} | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
      | xox[a-z]-[A-Za-z0-9-]{10,} | xapp-[A-Za-z0-9-]{10,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | (?:hf|npm)_[A-Za-z0-9]{30,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{35}
      | eyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]{8,} | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}
      | https://hooks\.slack\.com/services/[\w/]+ | https://discord(?:app)?\.com/api/webhooks/[\w/-]+
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_AFTER_A_LABEL = re.compile(
    r"""(?P<label>://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)
    |(?P<header>\b(?:Bearer|Authorization:\ Basic)\ )(?=[\w.~+/=-]*\d)[\w.~+/=-]{16,}
    |(?P<name>(?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[_-]?key|비밀번호)
        ["'”]?\ {0,3}[:=]\ {0,3})
        (?:["'“][^\s"'“”\[]{6,200}["'”] | (?=[^\s"']{0,200}[\d!@#%^*])[^\s"',;&()\[]{6,200})""",
    re.VERBOSE | re.IGNORECASE,
)


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many there were."""
    text, tokens = _TOKENS.subn(REMOVED, text)
    text, labelled = _AFTER_A_LABEL.subn(lambda m: (m["label"] or m["header"] or m["name"]) + REMOVED, text)
    return text, tokens + labelled

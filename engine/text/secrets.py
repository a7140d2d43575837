"""Takes credentials out of text before it is stored or sent. It knows them by their shapes and their names."""

import re
from collections.abc import Callable

from engine.text.plain import has_any
from engine.text.secret_columns import hide_in_text
from engine.text.secret_names import REMOVED, STEMS, is_secret_setting, words_of

__all__ = ["REMOVED", "redact"]
Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], bool]]

_BEGIN = r"-----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY[ A-Z]{0,10}-----"
_END = r"-----END[ A-Z]{1,50}-----"
# Between a key's lines: line ends, real or escaped, and the marks of a quotation, a comment or a string.
_GAP = r"""(?:\\[rn]|[\s>#"',]|\+\s)*+"""
_BASE64 = "[A-Za-z0-9+/=]"
# A BEGIN line is a secret only with a key under it. The END line may have been cut off.
_PRIVATE_KEY = re.compile(
    rf"""(?P<secret>{_BEGIN}
        (?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}+){{0,4}}+
        {_GAP}(?=MI|[a-z0-9+/]*+[A-Z]){_BASE64}{{16,}}+
        (?:{_GAP}{_BASE64}{{20,}}+)*+
        (?:(?:{_GAP}{_BASE64}++){{0,2}}{_GAP}{_END}|{_GAP}[A-Za-z0-9+/]++=++)?
    )""",
    re.VERBOSE,
)
# A key whose lines carry something else as well, such as a log's timestamps.
_KEY_BLOCK = re.compile(rf"(?P<secret>{_BEGIN}(?:(?!-----).)*+{_END})", re.DOTALL)
_KEY_LINE = re.compile(rf"(?<!{_BASE64})(?=[a-z0-9+/]*+[A-Z]){_BASE64}{{60}}")

_PROVIDER_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?P<secret>
        [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}                     # Stripe
      | (?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{9,} | https://hooks\.slack\.com/services/[\w/]{20,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | gl(?:pat|dt|rt|ptt)-[\w-]{20,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{40,} | pypi-AgE[\w-]{50,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])                                               # AWS
      | AIza[\w-]{35} | GOCSPX-[\w-]{28} | ya29\.[\w-]{30,}                                 # Google
      | SG\.[\w-]{22}\.[\w-]{43}                                                            # SendGrid
      | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}                                       # JSON Web Token
      | [MNO](?=[\w.-]{0,60}\d)[\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}                           # Discord
      | https://discord(?:app)?\.com/api/webhooks/\d+/[\w-]+
    )""",
    re.VERBOSE | re.ASCII,
)
# Many providers' keys begin with sk-, and so do some words of a link.
_SK_KEY = re.compile(r"(?<![A-Za-z0-9])(?P<secret>sk-[A-Za-z0-9_*-]{20,})")
_UNBROKEN_SK = re.compile(r"sk-(?:(?:ant|api\d\d|proj|svcacct|admin|or|v1|lf)-)*+(?:[A-Za-z0-9*]{16}|[0-9a-f-]{36})")
# Frequent in random text, and rare in words.
_CHANGE_OF_KIND = re.compile(r"[a-z][A-Z]|\d[A-Za-z]")

_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:(?!\d+[?#])(?P<secret>[^\s/@]{1,200}+)(?=@)")
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Authorization: Basic) (?P<secret>[\w.~+/=-]{16,})", re.IGNORECASE)
# The first letters alone rule out most places, which more than halves the time.
_LABEL = r"""(?=[psta비])
    (?P<label>password|passwd|pwd|secret|token|(?:api|access|secret|private|account)[_-]?key|비밀번호)
    (?:["'”]|\*\*)?[ ]{0,3}(?::[ ]?str(?:ing)?[ ]?=|:=|[:=])(?![:=>])(?:\*\*(?=[ ]))?[ ]{0,3}"""
# A link or a path says where a secret is kept.
_NOT_A_PLACE = r"(?![a-z]{2,10}://|arn:|[~.]{0,2}/[a-z_.]{2,20}/)"
_QUOTED_VALUE = re.compile(
    rf"""{_LABEL}["'“]{_NOT_A_PLACE}(?P<secret>[^\s"'“”]{{6,}}+)["'”]""", re.VERBOSE | re.IGNORECASE
)
_BARE_VALUE = re.compile(
    rf"""{_LABEL}`?{_NOT_A_PLACE}(?P<secret>[^\s"'“”`,;&()\[\]<]{{6,}})(?P<bracket>[(\[<](?!/))?""",
    re.VERBOSE | re.IGNORECASE,
)
# A setting. Its value is only looked at, so that one setting may stand inside another's value.
_SETTING = re.compile(
    rf"""(?<![\w.-])(?=[\w.-]{{2,80}}+["']?[ ]{{0,3}}[:=])
    (?=[\w.-]*?(?i:{"|".join(STEMS)}))(?P<name>[\w.-]++)["']?
    (?P<sign>=|[ ]{{1,3}}=[ ]{{0,3}}|[ ]?:[ ]{{1,3}}|(?<=["']):)(?![:=>])
    (?=(?P<quote>["'“])?{_NOT_A_PLACE}(?!{re.escape(REMOVED)})(?P<secret>(?(quote)
        (?:(?!(?P=quote))[^\n”]){{1,300}}+(?=["'”])
      | (?:(?![&;][\w ]{{1,30}}=|</|\\n)[^\s"'`“”]){{1,300}}(?<![,.;)}}])
    )))""",
    re.VERBOSE,
)
_ARGUMENT = r"""["']?(?P<secret>(?<=")[^"\n]{1,200}+|(?<=')[^'\n]{1,200}+|[^\s"'`]{1,200}+)"""
_SPACE = r"[ ]++(?:\\\n[ ]*+)?"
_OPERAND = rf"(?:{_SPACE}[^\s|&;-][^\s|&;]*+(?<!,))?"
_OPTIONS = rf"{_OPERAND}(?:{_SPACE}-[^\s|&;]++(?<!,){_OPERAND}){{0,12}}?{_SPACE}"
_COMMAND_PASSWORD = re.compile(
    rf"""(?=[msrdc-])(?<![\w-])(?:
        (?:mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?){_OPTIONS}-p
      | (?:sshpass|docker[ ]login|mongo(?:sh|dump|restore)){_OPTIONS}-p[ ]?
      | redis-cli{_OPTIONS}-a[ ]
      | curl{_OPTIONS}(?:-u|--user)[ ]["']?[^\s:"']{{0,100}}+:
      | --(?:[a-z]{{1,20}}-)?password[ ](?!(?:flag|option|argument|and|or|is|to|in|on|for|with)\b)
    )(?![-\[]){_ARGUMENT}""",
    re.VERBOSE,
)
_LINK_SIGNATURE = re.compile(
    r"[?&](?:amp;)?(?:(?:x-amz-|x-goog-|oauth_)?signature|sig|hmac|(?:key|code|auth)(?==[\w%+/=-]{20}))"
    r"=(?P<secret>[\w%+/=~-]{6,}+)",
    re.IGNORECASE | re.ASCII,
)

_PLACEHOLDER = re.compile(
    r"""\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_:]+|\d) | [$\#]?\{.* | \$\(.* | <.* | \[.*\] | %\w+% | %(?:\(\w+\))?s
    | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+
    | .*(?:\.\.\.|…) | [*•xX.]+
    | (?i:pass|password|secret|token|string|required|optional|redacted|example|change_?me|bearer)""",
    re.VERBOSE,
)
_FILL_IN = re.compile(r"(?<![a-z0-9])(?:your[_-]|x{8})", re.IGNORECASE)
# Names of algorithms and types, whose digits are no sign of a secret.
_TERM = re.compile(
    r"""argon2(?:id|i|d)? | [bs]crypt | pbkdf2 | md5 | (?:sha|aes|rsa|utf|erc|bip|pkcs)-?\d{1,4}
    | [hrep]s(?:256|384|512) | (?:ed|x|curve)25519 | x\.?509 | secp\d{3}[kr]1 | chacha20 | poly1305 | blake[23]
    | base(?:32|58|62|64) | (?:u?int|float|bytes|biguint|bigint)(?:8|16|32|64|128|256) | uuid_?v?[147]
    | oauth[12] | auth0 | fido2 | 2fa | 1password | k8s | (?<![a-z0-9])(?:v\d|s3|ec2)(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
# A price, a size, a lifetime or a date.
_QUANTITY = re.compile(
    r"""[~≈]?(?:
        (?:US)?[$€£¥₩]\d[\d.]*+[km]?(?:[-–/].*)? | \d++\.\d++[a-z%¢€]{0,5}(?:[-–/].*)? | \d{4}-\d\d-\d\d(?:T.*)?
      | \d[\d_]*+(?:[-–]\d++)?\+?-?
        (?:[kmshd%]|ms|(?:bit|byte|char|character|digit|sec|second|min|minute|hour|day|month|year)s?|[자원일분].*)
        (?:/.*)?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[*!]?[A-Za-z_][\w.]*")
# settings.db2_password, form.password1
_ATTRIBUTE = re.compile(
    r"(?:self|this|args|config|cfg|settings|env|process|os|form|data|var|secrets)\.[\w.]+"
    r"|\*?(?:[A-Za-z_]{1,20}\d?\.)+[A-Za-z_]{1,20}"
)
_SIGN_OF_A_SECRET = re.compile(r"[\d!@#%^*]")
# Before "token": what makes it a unit of a price, and what makes it a credential.
_PER = re.compile(r"(?<![a-z])per[ _-](?:[\w,.]+[ _-]){0,2}\Z", re.IGNORECASE)
_QUALIFIER = re.compile(r"(?:[\w-]|\b(?:api|access|auth|bearer|bot|refresh|secret|session) )\Z", re.IGNORECASE)
# Not found in the name of a model or in a price: gpt-4o, cl100k_base, Mixtral-8x7B, USD2.50.
_RANDOM = re.compile(r"\d(?!x\d)[A-Za-z]++\d|(?<![\d.])\d{9}|[A-Za-z0-9]{16}")

# What a setting holds when it holds no secret: a switch, a type or a small number.
_NO_VALUE = re.compile(
    r"true|false|yes|no|on|off|none|null|nil|undefined|unset|empty|hidden|unknown|enabled|disabled|n/a|tbd|todo"
    r"|(?:secret)?str(?:ing)?!?|text|bytes|int|bool(?:ean)?|any|not[-_]?(?:required|needed|set)|\d{1,3}|[\W_]+|.*\*\*\*",
    re.IGNORECASE,
)
_CODE = re.compile(r"[\w.]+[(\[<].*|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+")
# Words and small numbers, as in 3-for-2, 24/7, B2B-first or 100%-organic.
_PHRASE = re.compile(r"(?:(?:[^\W\d_]++|\d{1,4}+[%xk]?+|\w{1,3}+)(?:[-–/]|\Z))++")


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many there were."""
    count = 0
    rules = _BY_SHAPE
    if has_any(text, STEMS):
        text, count = hide_in_text(text)
        rules = [*_BY_SHAPE, *_BY_NAME]
    for pattern, is_secret in rules:
        text, removed = _remove(text, pattern, is_secret)
        count += removed
    return text, count


def _remove(text: str, pattern: re.Pattern[str], is_secret: Callable[[re.Match[str]], bool]) -> tuple[str, int]:
    kept = []
    start = 0
    for match in pattern.finditer(text):
        if match.start("secret") >= start and is_secret(match):
            kept.append(text[start : match.start("secret")])
            start = match.end("secret")
    return REMOVED.join([*kept, text[start:]]), len(kept)


def _holds_a_key(match: re.Match[str]) -> bool:
    return bool(_KEY_LINE.search(match["secret"]))


def _is_filled_in(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.fullmatch(match["secret"]) and not _FILL_IN.search(match["secret"])


def _is_sk_key(match: re.Match[str]) -> bool:
    key = match["secret"]
    if _FILL_IN.search(key):
        return False
    if _UNBROKEN_SK.match(key):
        return True
    in_a_path = match.string.endswith(("/", "-"), 0, match.start())
    return not in_a_path and len(_CHANGE_OF_KIND.findall(key)) * 12 >= len(key)


def _is_credential(match: re.Match[str]) -> bool:
    value = _TERM.sub("", match["secret"])
    return _is_filled_in(match) and bool(re.search(r"\d", value) or len(_CHANGE_OF_KIND.findall(value)) > 3)


def _is_about_a_models_tokens(match: re.Match[str]) -> bool:
    """As a word in prose, "token" is more often a unit of text, followed by a name or a price."""
    if match["label"].lower() != "token" or _RANDOM.search(match["secret"]):
        return False
    before = match.string[max(0, match.start() - 40) : match.start()]
    assigned = "=" in match.string[match.start() : match.start("secret")]
    return bool(_PER.search(before)) or not (assigned or _QUALIFIER.search(before))


def _is_quoted_secret(match: re.Match[str]) -> bool:
    if _is_about_a_models_tokens(match):
        return False
    value = match["secret"]
    return _is_filled_in(match) and not _TERM.fullmatch(value) and not _QUANTITY.fullmatch(value)


def _is_bare_secret(match: re.Match[str]) -> bool:
    """Without quotation marks, what follows "password:" is more often prose or code."""
    value = match["secret"].rstrip(".:?!*|}").lstrip("*")
    if not _is_filled_in(match) or any(form.fullmatch(value) for form in (_PLACEHOLDER, _QUANTITY, _ATTRIBUTE)):
        return False
    if _is_about_a_models_tokens(match):
        return False
    if match["bracket"] and _IDENTIFIER.fullmatch(value):
        return False
    if match["label"].lower() == "token" and value.isdigit() and len(value) < 10:
        return False  # a count
    if _is_the_word_secret(match) and _PHRASE.fullmatch(value):
        return False
    return bool(_SIGN_OF_A_SECRET.search(_TERM.sub("", value)))


def _is_the_word_secret(match: re.Match[str]) -> bool:
    """As in "Our secret: …", and not as a setting's name."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    assigned = "=" in match.string[match.start() : match.start("secret")]
    named = re.search(r"(?:[\w-]|\b(?:client|app|api|signing|webhook|shared) )\Z", before, re.IGNORECASE)
    return match["label"].lower() == "secret" and not assigned and not named


def _is_secret_setting(match: re.Match[str]) -> bool:
    """Under a secret's name any value goes, even plain letters, unless it is prose or code."""
    name, value = match["name"], match["secret"]
    assigned = match["sign"] == "="
    if not is_secret_setting(name) and not (assigned and name in ("SECRET", "TOKEN", "PASS", "PW")):
        return False
    if not _is_filled_in(match) or any(form.fullmatch(value) for form in (_NO_VALUE, _QUANTITY, _TERM)):
        return False
    if match["quote"]:
        return " " not in value or not has_any(value, STEMS)  # or it is a label: "Enter your password"
    if _ATTRIBUTE.fullmatch(value) or (_CODE.fullmatch(value) and (not assigned or has_any(value, ("env", "get")))):
        return False
    if assigned and name.isupper():
        return True
    before = match.string[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
    after = match.string[match.end("secret") : match.end("secret") + 40].partition("\n")[0]
    if _CODE.fullmatch(value) or name.startswith(("self.", "this.")) or _is_a_variable(value):
        return False
    if assigned:
        return not (before.endswith(("(", ", ")) and after.startswith((",", ")")))  # a keyword argument
    return not before.strip(" \t->") and not after.partition(" #")[0].strip()  # a line of YAML or INI


def _is_a_variable(value: str) -> bool:
    """Such as db_password, or the type PrivateKey."""
    if not value.replace("_", "").isalpha():
        return False
    return any(word in (*STEMS, "password") for word in words_of(value))


_BY_SHAPE: list[Rule] = [
    (_KEY_BLOCK, _holds_a_key),
    (_PRIVATE_KEY, lambda match: True),
    (_PROVIDER_TOKEN, lambda match: not _FILL_IN.search(match["secret"])),
    (_SK_KEY, _is_sk_key),
    (_URL_PASSWORD, _is_filled_in),
    (_AUTHORIZATION, _is_credential),
    (_COMMAND_PASSWORD, _is_filled_in),
    (_LINK_SIGNATURE, _is_filled_in),
]
_BY_NAME: list[Rule] = [
    (_SETTING, _is_secret_setting),
    (_QUOTED_VALUE, _is_quoted_secret),
    (_BARE_VALUE, _is_bare_secret),
]

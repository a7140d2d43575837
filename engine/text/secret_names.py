"""Decides from the name of a setting or a column whether its values are secrets."""

import re
from collections.abc import Iterator

from engine.text.plain import has_any

REMOVED = "[secret removed]"
_PASSWORD = (
    *("password", "passwd", "pwd", "passphrase", "passcode"),
    *("passwort", "kennwort", "contraseña", "senha", "wachtwoord", "비밀번호", "패스워드", "パスワード", "密码"),
)
# These have everyday meanings too, so the word before them decides.
_ACCOUNTS = "db database sql mysql pg postgres redis mongo smtp mail email ftp sftp ssh ldap vpn wifi admin root user"
_CREDENTIALS = "api app auth access client secret private master signing encryption webhook session jwt hmac"
_QUALIFIERS = {
    "pass": {*_ACCOUNTS.split(), "login", "auth"},
    "pw": {*_ACCOUNTS.split(), "login", "auth"},
    "key": {*_CREDENTIALS.split(), "license", "licence", "ssh"} - {"client", "session"},
    "token": {*_CREDENTIALS.split(), "bot", "refresh", "bearer"},
    "secret": {*_CREDENTIALS.split(), *_ACCOUNTS.split(), "shared", "consumer", "cookie", "totp", "oauth"},
    "salt": {*_CREDENTIALS.split(), "password", "hash"},
}
# In capitals any word will do, but for these.
_HARMLESS = re.compile(
    "(?<![a-z])(?:(?:primary|foreign|sort|partition|hash|range|unique|cache|lookup|routing|idempotency|object|s3|project|issue"
    "|public|publishable|hot|shortcut)_key"
    "|(?:per|max|min|num|first|last|next|page|eos|bos|pad|unk|sep|stop|start|end|input|output)_token"
    "|(?:first|second|single|multi|two|one|day|annual|season|must|should|tests?|render)_pass)"
)
_WHICH_ONE = re.compile(r"prod|production|staging|dev|test|live|old|new|current|base|hash|value|eu|us|uk|\d+")
# After a secret's word, these make the setting one about the secret, as in PASSWORD_FILE.
_ABOUT = re.compile(
    "(?:file|path|dir|url|uri|arn|id|name|ref|env|var|field|header|prefix|label|hint|prompt|text|message|subject|template"
    "|length|len|min|max|size|count|limit|age|ttl|timeout|lifetime|day|hour|minute|second|round|iteration|cost|attempt"
    "|policy|rule|regex|pattern|strength|complexity|history|type|mode|method|scheme|format|version|algo|algorithm|hasher"
    "|encoder|encryption|validator|manager|provider|backend|store|command|reset|change|rotation|expir.*|required|enabled"
    "|auth|authentication|login|at|date)s?"
)
# These head counts and topics more often than secrets.
_TOPIC = re.compile("forgot(?:ten)?|reset|change|lost|wrong|expired|weak|no|needs|has|keys")
_PRODUCT = re.compile(r"(?<![a-z\d])1password", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
STEMS = (*(word for word in _PASSWORD if not word.startswith("pass")), *_QUALIFIERS)
"""A text that has none of these names no secret."""


def words_of(name: str) -> list[str]:
    """Splits a name into lower-case words, less any at its end that only say which one it is: DB_PASS_PROD."""
    words = [word.lower() for word in _WORD.findall(_PRODUCT.sub("vault", name))]
    while words and _WHICH_ONE.fullmatch(words[-1]):
        words.pop()
    return words


def is_secret_setting(name: str) -> bool:
    """Whether the name is that of a secret, such as DB_PASS, smtp.password or DB_PASSWORD_READONLY."""
    words = words_of(name)
    if name.isupper() and any(start[-1].endswith(_PASSWORD) for start in _starts(words)):
        return True
    return _ends_in_a_secret(name, words)


def holds_a_secrets_name(name: str) -> bool:
    """Whether the name starts with that of a secret, as api_key_backup does. Its value then has to decide."""
    return any(_ends_in_a_secret(name, start) for start in _starts(words_of(name)))


def is_secret_heading(heading: str) -> bool:
    """Whether a column with this heading surely holds secrets: "Wi-Fi password (guests)", "API key"."""
    name, words = _heading(heading)
    if any(map(_TOPIC.fullmatch, words)):
        return False
    if words in (["secret"], ["pw"], ["mot", "de", "passe"]) or words[-1:] == ["passwords"]:
        return True
    return _names_a_secret(words) or (bool(words) and " " not in name and is_secret_setting(name))


def may_head_secrets(heading: str) -> bool:
    """Whether a column with this heading may hold secrets: also "Token" or "Reset password". Each cell decides."""
    _, words = _heading(heading)
    if words[-1:] == ["keys"]:
        words[-1] = "key"
    return words in (["token"], ["pass"]) or _names_a_secret(words) or is_secret_heading(heading)


def _heading(heading: str) -> tuple[str, list[str]]:
    if len(heading) > 60 or not has_any(heading, STEMS):
        return "", []
    name = re.split(r"\(| (?i:for) ", heading)[0].strip(" *`\"'")
    words = words_of(name)
    return name, [] if len(words) > 4 or heading.endswith("?") else words


def _starts(words: list[str]) -> Iterator[list[str]]:
    """Yields the words, then fewer and fewer, until the last one shows that the name is only about a secret."""
    while words and not _ABOUT.fullmatch(words[-1]):
        yield words
        words = words[:-1]


def _ends_in_a_secret(name: str, words: list[str]) -> bool:
    if _names_a_secret(words):
        return True
    return name.isupper() and len(words) > 1 and words[-1] in _QUALIFIERS and not _HARMLESS.search(name.lower())


def _names_a_secret(words: list[str]) -> bool:
    if not words:
        return False
    last = words[-1]
    if last.endswith(_PASSWORD):
        return True
    for ending, qualifiers in _QUALIFIERS.items():
        if last == ending:
            return len(words) > 1 and words[-2] in qualifiers
        if last.endswith(ending) and last.removesuffix(ending) in qualifiers:
            return True
    return False

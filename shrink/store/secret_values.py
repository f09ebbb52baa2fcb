"""Judging a name, and the value beside it: the more the name says, the less the value must look secret.

Every digit of the text is 0 (see `secrets`).
"""

from __future__ import annotations

import re
from functools import lru_cache

# What a name makes secret: nothing; a random value; one that is not made of words; any value.
NOTHING, RANDOM, OPAQUE, ANY = range(4)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORDS = ("password", "passwd", "passphrase", "secret", "requirepass", "storepass", "keypass", "sshpass")
_TOKENS = ("token", "credential", "credentials", "creds", "auth", "authorization", "bearer", "configjson")
_BEFORE_KEY = _set("""api access account private secret signing encryption master license auth app client
    subscription shared preshared service admin tls session consumer deploy""")
_BEFORE_PASS = _set("db database user admin root mail smtp ftp proxy redis mysql pg postgres auth key store")
_BEFORE_NO_SECRET = _set("public pub publishable cache page idempotency gpg no per")
_AFTER_SAME = _set("""base value data string text plain plaintext raw hex b encoded prod production staging
    stage dev test qa live local old new confirm confirmation""")
_AFTER_NO_SECRET = _set("""file path dir url uri endpoint name names id ids arn ref type kind length len size
    count limit max min ttl timeout expiry expires expiration lifetime at header field param label prompt hint
    error message env var policy method mode format algorithm prefix pattern regex version fingerprint sha
    user username stdin""")
_KEYWORDS = _set("""true false null none undefined string bytes text bool boolean number object value required
    optional empty unset hidden masked redacted sensitive filtered enabled disabled include inherit missing
    invalid incorrect expired unknown await lambda function option options flag argument with when must
    instead from that only pass password token secret""")

_REFERENCE = r"""(?x)
    \$[{(] | \$(?:[A-Z_][A-Z_0]*|[a-z_][A-Za-z_]*0?|0|env:\w+)(?![\w$!@#%^&*])    # a variable
  | [#%@]?\{\{?\ ?[\w.$-]*[\s}:(\[!] | \{[{%] | <[%?] | %(?:\(\w+\))?[svqdr]\b             # a template
  | %\w+%$ | ![A-Za-z]+$ | ENC[\[(] | \W+$
  | <[\w\ .:/-]+(?:>|$) | \[[A-Za-z\ ]+\] | \(\w+[\ )] | (?i:your[_\ -]|pass(?:word)?\W*$)     # a placeholder
  | [\w.-]{0,12}(?:\*{3}|\.{3}|xxx|XXX|YYYY|\xe2\x80[\xa2\xa6])[\WxXY]*$"""
_OTHER_THING = r"""(?x)
    (?:npm:|workspace:)?[~^<>=v\ ]*+(?:0+\.[0x*]|\*|0{1,3}\ \|) | [~^]0+$                         # a version
  | -?0*\.?0+e[-+]?0+$ | 0+(?:ms|[smhd])$ | 0x\w{1,4}$ | 0000-00-00                               # a quantity
  | (?:~|\.{0,2}|[A-Z]:)[/\\][\w./\\@-]*$ | [\w./-]+\.(?:[jt]s|py|json|txt|pem|key|ya?ml)$ | \w+:// | [au]rn:
  | [\w.+-]+@[a-z.-]+\.(?:com|org|net)$ | --[a-z] | .*?(?:[$#]\{|\{\w*\})"""
_CHAIN = r"[&*!@:$-]{0,2}([A-Za-z_]\w*+)((?:(?:\??\.|->|::)[A-Za-z_$#]\w*+)*)"
_TYPE = r"(?:[A-Z]\w*(?:Str|String|Array|Type|Key|Token)|[Bb]ytes0*|[Uu]?[Ii]nt0*)$"


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(4096)
def rank_of(name: str) -> int:
    """What the name makes secret. Its last telling word decides, with the words on either side."""
    words = _words(name)
    for place in reversed(range(len(words))):
        word, before, after = words[place], words[place - 1] if place else "", set(words[place + 1 :])
        if word.endswith(_PASSWORDS) or word in ("pwd", "psk"):
            rank = ANY
        elif word in ("pass", "pw") and name != "PASS":
            rank = ANY if name.isupper() or before in _BEFORE_PASS else OPAQUE
        elif word.endswith(_TOKENS) or (word.endswith("key") and (word[:-3] or before) in _BEFORE_KEY):
            rank = OPAQUE
        elif word in ("key", "keys", "secrets", "tokens", "passwords", "salt", "pat", "dockercfg"):
            rank = OPAQUE if name.isupper() and before and word == "key" else RANDOM
        else:
            continue
        is_file = name.endswith((".json", ".js", ".ts", ".py", ".go", ".md", ".yaml", ".yml"))
        if after & _AFTER_NO_SECRET or before in _BEFORE_NO_SECRET or is_file or "PublicKey" in name:
            return RANDOM if (word, after) == ("secret", {"id"}) else NOTHING
        if after <= _AFTER_SAME:
            return rank
        return min(rank, OPAQUE) if name.isupper() else max(rank - 1, RANDOM)
    return NOTHING


def is_secret(value: str, name: str, rank: int) -> bool:
    if len(value) < 4 or value.lower() in _KEYWORDS or is_reference(value):
        return False
    if is_random(value):
        return not re.match(r"\w+://|sha000[-:]", value)
    if is_jumble(value) and "${" not in value and (rank == ANY or (len(value) > 60 and name.isupper())):
        return True
    if rank == RANDOM or re.match(_OTHER_THING, value):
        return False
    words = _words(value)
    if rank == OPAQUE:
        if len(value) < 8 or " " in value:
            return False
        if value.isalpha():
            return is_jumble(value) or (len(value) >= 16 and not 1 < len(words) <= len(value) // 4)
        is_phrase = len(re.findall(r"[-_:./]", value)) > 1 and "000" not in value and not is_jumble(value)
        return "0" in value and (bool(words) or len(value) >= 12) and not is_phrase
    if " " in value:  # a passphrase, unless it is a label or a message
        return value[0].islower() and value.isascii() and not any(map(rank_of, words))
    names_a_field = set(words) <= set(_words(name)) or (value.isupper() and "_" in value)
    return "0" in value or not names_a_field


def is_reference(value: str) -> bool:
    """Whether it only stands for a secret, as `${TOKEN}`, `<your token>` and `***` do."""
    value = value[:200]
    return bool(re.match(_REFERENCE, value)) and not (is_jumble(value) and value[-1] not in "})>%")


def is_code(value: str, name: str, is_setting: bool, is_followed: bool) -> bool:
    """Whether an unquoted value is an expression, a type or the start of a sentence.

    `is_setting`: its line is laid out as in a settings file, where a bare word is text.
    """
    chain = re.match(_CHAIN, value)
    rest = value[chain.end() :] if chain else value
    if is_setting and is_jumble(value) and not re.search(r"^[a-z]+[.(\[]\w.*[)\],;]$|['\"]", value):
        return False
    if rest.startswith(("(", "[", "{", "<", "![", "!(", "/^", "/[")):
        return is_followed or value[-1] in "()[]{}>,;:?!/" or bool(re.search(r"[)\]]\??\.|['\"]|\$/", value))
    if not chain or is_random(chain[1]) or is_random(chain[2]):
        return False
    ends_in_code = rest.startswith((",", ";", ")", "]", "}", "||", "??", "&&", "\\", "`"))
    if not ends_in_code and rest.strip(":?.>'\""):
        return False
    if chain[2] or re.match(_TYPE, chain[1]):
        return True
    is_named_alike = bool(rank_of(chain[1]) or set(_words(name)) & set(_words(chain[1])))
    if is_setting and not rest:
        return is_named_alike and bool(re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+)+", chain[1]))
    if chain[1].endswith("00"):
        return False
    return is_named_alike or "_" in chain[1] or not ("0" in chain[1] or is_jumble(chain[1]))


def is_random(value: str) -> bool:
    """Whether it changes between capitals, small letters and digits more often than words do."""
    if len(value) < 16 or " " in value:
        return False
    runs = re.findall(r"[A-Za-z0]+", value)
    longest = max(runs, key=len, default="")
    words = sum(len(run) > 3 and run.isalpha() and run.islower() for run in runs)
    if (
        len(longest) < 8
        or words > 1 + len(value) // 150
        or re.search("Key|Token|Secret|Passw", longest[-12:])
    ):
        return False
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|0+", longest)
    has_few_vowels = sum(map(longest.lower().count, "aeiou")) * 5 < len(longest)
    if len(longest) >= 16 and len(parts) > 1 and (has_few_vowels or sum("0" in part for part in parts) > 1):
        return True
    return len(parts) > 2 and len(longest) < 3 * len(parts)


def is_jumble(value: str) -> bool:
    """Whether it is like a generated password, whose punctuation means nothing."""
    if len(value) < 8 or value in (value.lower(), value.upper()) or value.count(" ") > len(value) // 20:
        return False
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|0+|.", value)
    return len(value) < len(parts) * (2.6 if value.isalnum() else 2)

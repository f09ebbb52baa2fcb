"""Keeping secrets out of a report, which is collected from everyone."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from shrink.store.masking import masked
from shrink.store.secrets import MASK

if TYPE_CHECKING:
    from shrink.engine.settings import Recall

_WORD = re.compile(r"""[^\s'"`=;|&(){}<>]+""")
_PLAIN = re.compile(
    r"(--)?[a-z]{1,12}([-_.][a-z]{1,12}){0,3}:?|-[A-Za-z]{1,3}|[0-9]{1,2}|\$([A-Z_]+|[@*0-9])|[-#.:!\[\]]+"
)
_NAME = re.compile(r"[A-Za-z_]+=")
_SITE = re.compile(r"[a-z]+://[a-z.-]+(?=/|$)")
_PLACES = ("path", "file", "expired_files", "origins", "origin")  # shrink found these on the disk


def outline(command: str, recall: "Recall") -> str:
    """An alias or hook with only its plain words, options and files: a secret need not look like one."""

    def shown(found: re.Match[str]) -> str:
        word = found[0]
        is_file = "/" in word and os.path.exists(os.path.expanduser(word))
        is_name = _NAME.fullmatch(found.string, found.start(), found.end() + 1) and len(word) <= 32
        if is_file or is_name or _PLAIN.fullmatch(word):
            return word
        return f"{site[0]}/{MASK}" if (site := _SITE.match(word)) else MASK

    return _WORD.sub(shown, masked(command, {**recall, "mask_secrets": True, "allow": []}))


def without_secrets(value: Any) -> Any:
    """With every string masked. The built-in forms alone apply, so that all machines mask a policy alike."""
    if isinstance(value, dict):
        return {key: each if key in _PLACES else without_secrets(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    return _masked(value) if isinstance(value, str) else value


_masked = lru_cache(maxsize=None)(masked)

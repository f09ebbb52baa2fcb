"""The JSON Schema and the key reference, both made from the model and the built-in defaults.

`python -m shrink.policy.reference > docs/policy-keys.md` refreshes the page.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

from shrink.engine.cache import Watch
from shrink.engine.snapshot import POLICY_VARIABLES
from shrink.policy import keys
from shrink.policy.keys import Key
from shrink.policy.model import PolicyFile, Table
from shrink.policy.reading.layer import from_named_file
from shrink.store import folders

_TYPE_NAMES = {
    "object": "table",
    "boolean": "true or false",
    "integer": "whole number",
    "number": "number",
    "string": "text",
}
_INTRODUCTION = """\
# Policy keys

<!-- Generated from shrink/policy/model.py: python -m shrink.policy.reference > docs/policy-keys.md -->

Every key is optional, unless marked as required in its entry.
One item may stand for a list of one.
[policy.md](policy.md) explains layers, locks and trust.
"""


def schema() -> Table:
    """A JSON Schema for editors. It asks for the usual spelling of values that shrink reads more freely."""
    generated = PolicyFile.model_json_schema()
    defaults = from_named_file("built-in", os.path.join(folders.shipped("policies"), "default.toml"), Watch())
    tidy = _tidied(generated, generated.pop("$defs"), defaults.data)
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "shrink policy", **tidy}


def _tidied(node: Table, definitions: Table, default: Any = None) -> Table:
    if "$ref" in node:
        node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
    node = {
        name: value for name, value in node.items() if name not in ("$ref", "title") and value is not None
    }
    if default is not None and node.get("type") != "object":
        node["default"] = default
    if "properties" in node:
        node["properties"] = {
            name: _tidied(child, definitions, (default or {}).get(name))
            for name, child in node["properties"].items()
        }
    if isinstance(node.get("additionalProperties"), dict):
        node["additionalProperties"] = _tidied(node["additionalProperties"], definitions)
    if node.get("type") == "array":
        item = _tidied(node["items"], definitions)
        node = {**item, **node, "items": item, "type": ["array", item["type"]]}
    return node


def page() -> str:
    return "\n".join([_INTRODUCTION, *_section((), schema())])


def _section(key: Key, node: Table) -> Iterator[str]:
    if isinstance(node["additionalProperties"], dict):
        key, node = (*key, "NAME"), {**node["additionalProperties"], "description": node["description"]}
    heading = f"[{keys.dotted(key)}]" if "items" not in node else f"[[{keys.dotted(key)}]]"
    yield f"## `{heading}`\n\n{node['description']}\n" if key else "## Top level\n"
    yield "| Key | Value | Default | Meaning |\n|---|---|---|---|"
    tables = {name: child for name, child in node["properties"].items() if _has_keys(child)}
    for name, child in node["properties"].items():
        if name not in tables:
            yield _row((*key, name), child, name in node.get("required", ()))
    yield ""
    for name, child in tables.items():
        yield from _section((*key, name), child)


def _has_keys(node: Table) -> bool:
    return "properties" in node or isinstance(node.get("additionalProperties"), dict)


def _row(key: Key, node: Table, required: bool) -> str:
    default = "required" if required else f"`{json.dumps(node['default'])}`" if "default" in node else ""
    variable = "SHRINK_" + "__".join(key).upper()
    meaning = node["description"] + (f" Variable: `{variable}`." if variable in POLICY_VARIABLES else "")
    return f"| `{key[-1]}` | {_value(node)} | {default} | {meaning} |"


def _value(node: Table) -> str:
    if "enum" in node:
        return ", ".join(f"`{choice}`" for choice in node["enum"])
    if "items" in node:
        return "list of text"
    if node.get("format") == "date":
        return "date"
    if node.get("minimum", 0) == node.get("maximum"):
        return str(node["maximum"])
    low = f"above {node['exclusiveMinimum']}, up" if "exclusiveMinimum" in node else node.get("minimum")
    bounds = f", {low} to {node['maximum']:,}" if "maximum" in node else ""
    return _TYPE_NAMES[node["type"]] + bounds


if __name__ == "__main__":
    print(page(), end="")

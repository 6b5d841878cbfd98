"""The parameters of a *record*: a class whose constructor is generated from its annotated fields."""

import re
from typing import Literal

from tree_sitter import Node

from edgewise.languages.python.reader import Record, parts
from edgewise.syntax.facts import Parameter
from edgewise.syntax.parsing import text

_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable"})
_POSITIONAL_BASES = frozenset({"NamedTuple", "Struct"})
_KEYWORD_BASES = frozenset({"TypedDict", "BaseModel", "SQLModel"})
_NEUTRAL_BASES = frozenset({"Generic", "ABC", "object"})
# With any of these, the constructor takes other arguments than the fields show.
_IRREGULAR = re.compile(r"\b(init|table)\s*=|\b(\w*alias\w*|extra)\s*=|\.default\b")
_SPECIFIER = re.compile(r"(\w+\.)?([fF]ield|ib|attrib)\(\s*(?P<first>[^,)]*)")
_NO_FIELD = re.compile(r"\b(ClassVar|KW_ONLY)\b")


def record_of(node: Node, decorators: list[Node], inherited: Record | None) -> Record | None:
    """`inherited` is the record that the class's only base is, if that stands in the same file."""
    heading = " ".join(map(text, (*decorators, node.child_by_field_name("superclasses"))))
    marks = {text(each).partition("(")[0].rpartition(".")[2] for each in decorators}
    bases = _base_names(node) - _NEUTRAL_BASES
    by_keyword = bool(bases & _KEYWORD_BASES) or bool(inherited and inherited.by_keyword)
    if not (marks & _DECORATORS or bases & _POSITIONAL_BASES or by_keyword) or _IRREGULAR.search(heading):
        return None
    statements = parts(node.child_by_field_name("body") or node)
    if any(_is_irregular(statement) for statement in statements):
        return None
    own = _fields(statements, by_keyword or "kw_only=True" in heading, "total=False" in heading)
    if marks & (_DECORATORS - {"dataclass"}):
        own = [Parameter(each.name.lstrip("_"), each.passing, each.optional) for each in own]
    elif by_keyword and "TypedDict" not in bases:
        own = [each for each in own if not each.name.startswith("_")]
    fields = {each.name: each for each in (*(inherited.parameters if inherited else ()), *own)}
    complete = inherited.complete if inherited else bases <= _POSITIONAL_BASES | _KEYWORD_BASES
    return Record(tuple(fields.values()), by_keyword, complete)


def _base_names(node: Node) -> set[str]:
    listed = node.child_by_field_name("superclasses")
    bases = [base for base in parts(listed) if base.type != "keyword_argument"] if listed else []
    return {text(base).partition("[")[0].rpartition(".")[2] for base in bases}


def _is_irregular(statement: Node) -> bool:
    if statement.type == "function_definition":
        return False
    spelled = text(statement).replace("init=False", "")
    return bool(_IRREGULAR.search(spelled.partition("\n")[0] if statement.type == "decorated_definition" else spelled))


def _fields(statements: list[Node], by_keyword: bool, all_optional: bool) -> list[Parameter]:
    fields = []
    for statement in statements:
        if statement.type != "assignment":
            continue
        annotation, default = text(statement.child_by_field_name("type")), text(statement.child_by_field_name("right"))
        by_keyword |= annotation.endswith("KW_ONLY")
        specifier = _SPECIFIER.match(default)
        if not (annotation or specifier) or _NO_FIELD.search(annotation) or (specifier and "init=False" in default):
            continue
        if specifier:
            first = specifier["first"]
            has_default = bool(
                re.search(r"default|factory", default) or (first and "=" not in first and first != "...")
            )
        else:
            has_default = bool(default) or "default" in annotation
        is_optional = has_default or "NotRequired" in annotation or (all_optional and "Required" not in annotation)
        passing: Literal["keyword", "either"] = "keyword" if by_keyword or "kw_only=True" in default else "either"
        fields.append(Parameter(text(statement.child(0)), passing, is_optional))
    return fields

"""Finds the names that code uses, word by word.

C has no overloads and no methods, so its sites need no tree, and no macro can derail this. In C++ it serves for
the bodies of macros and for what the parser could not read.

A word's *role* is what it makes of the next one: after a type's name comes a declaration, and after `struct` a tag.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter

from edgewise.languages.c import shapes
from edgewise.languages.c.collection import Collection
from edgewise.languages.c.operands import CHAIN, Local, Operands
from edgewise.languages.c.shapes import Mention, Passage, Type, words
from edgewise.languages.c.skeleton import BRACKETS, PRIMITIVES, QUALIFIERS, TAGS

_OPERATORS = words(
    """return if else while for do switch case default break continue sizeof typeof __typeof __typeof__ _Alignof
    __alignof__ alignof alignas _Alignas asm __asm __asm__ __volatile__ __attribute__ __attribute __declspec
    __extension__ _Generic _Static_assert static_assert _Pragma NULL true false __VA_ARGS__ __VA_OPT__"""
)
_CPP_OPERATORS = words(
    """new delete throw catch try operator decltype noexcept typeid this nullptr template requires co_await
    co_return co_yield and or not static_cast dynamic_cast const_cast reinterpret_cast public private protected
    using"""
)
_NO_ROLE, _TYPE_NAME, _PRIMITIVE, _QUALIFIER, _TAG, _OPERATOR, _LABEL = range(7)
_TYPE_ROLES = (_TYPE_NAME, _PRIMITIVE)
_BEFORE_DECLARED_NAME = (*_TYPE_ROLES, _TAG)
_C_KEYWORDS = (
    dict.fromkeys(PRIMITIVES - {"bool"}, _PRIMITIVE)
    | dict.fromkeys(QUALIFIERS - {"virtual", "explicit", "friend", "mutable", "typename"}, _QUALIFIER)
    | dict.fromkeys(TAGS - {"class"}, _TAG)
    | dict.fromkeys(_OPERATORS, _OPERATOR)
    | {"goto": _LABEL}
)
_CPP_KEYWORDS = _C_KEYWORDS | dict.fromkeys(_CPP_OPERATORS, _OPERATOR) | {"class": _TAG, "bool": _PRIMITIVE}

# A word, the stars after it, and what follows: a character, or `)` and `(`.
_WORD = re.compile(r"([A-Za-z_](?<!\w\w)\w*+)[\s\\]*+(\*(?!=)[\s*]*+)?+(?=(\)\s*+\(|.?))", re.DOTALL | re.ASCII)
_ARGUMENTS = re.compile(BRACKETS)
_INNER = re.compile(rf"{BRACKETS}|\{{[^{{}}]*\}}")
_THEN_BODY = re.compile(rf"{BRACKETS}\s*+\{{")
_FURTHER_NAME = re.compile(r",[\s*]*+(\w++)\s*+(?=[,=\[]|$)")
_DIMENSIONS = re.compile(r"(?:\[[^\]]*+\]\s*+)*+")
_BRACES = re.compile(r"[{}]")
_CHANGE = re.compile(r"(\)\s*+)?(?:(=)(?!=)|(?:[-+*/%&|^]|<<|>>)=|(\+\+|--))")
_STEPPED = re.compile(rf"(?:\+\+|--)(?<![\w)\]]..)[\s(]*+({CHAIN})")
_BEFORE_FIELD_NAME = re.compile(r"(?:offsetof\s*\(|container_of\s*\([^;]*,)\s*(?:struct\s+|union\s+)?(\w+)\s*,\s*$")
_STRING_PREFIXES = ("L", "u", "U", "u8", "R", "LR", "uR", "UR", "u8R")
_LONGEST_DECLARATION = 400
_ARGUMENTS_START = itemgetter(1)
_NOT_A_RECORD = Type("")


class Scanner:
    """Reads one stretch of `code`. `given` are a macro's parameters.

    `offsets` are those of the mentions. `values` are the spans of the words that stand alone as a value, and so may
    be functions. `head_end` is where a function's body starts.
    """

    def __init__(self, found: Collection, code: str, start: int, end: int, given: Iterable[str] = ()) -> None:
        self.code, self.start, self.end = code, start, end
        self.mentions: list[Mention] = []
        self.offsets: dict[int, int] = {}
        self.operands = Operands(code, start, end, self.mentions)
        self.values: list[tuple[int, int]] = []
        self.handed: dict[int, tuple[str, int]] = {}
        self._found, self._text = found, found.text
        self._original = None if found.text.original.isascii() else found.text.original
        self._given = frozenset(given)
        self._locals: dict[str, Local] = {}
        self._hidden: dict[Local, Local] = {}
        self._local_tags: set[str] = set()
        self._calls: list[tuple[int, int, int]] = []
        self._type: Type | None = None
        self._is_tagged = self._defines_type = False
        self.head_end = 0
        has_steps = code.find("++", start, end) >= 0 or code.find("--", start, end) >= 0
        self._stepped = {match.end(1) for match in _STEPPED.finditer(code, start, end)} if has_steps else set()

    def passage(self, source: str) -> Passage:
        if source in self._found.heads:
            body = self.code.find("{", self.start, self.end)
            self.head_end = self.end if body < 0 else body
        keywords, known, ends = _CPP_KEYWORDS if self._found.cpp else _C_KEYWORDS, self._locals, self.operands.ends
        code, named, role, previous_end = self.code, self._found.named, _NO_ROLE, 0
        for match in _WORD.finditer(code, self.start, self.end):
            name, stars, following = match.groups()
            offset, after = match.span()
            before = role if previous_end == offset else _NO_ROLE
            role, previous_end = _NO_ROLE, after
            if name in keywords:
                role = keywords[name]
                if role == _PRIMITIVE:
                    self._type, self._is_tagged = _NOT_A_RECORD, True
                elif role == _TAG and following == "{":
                    self._defines_type = True
                elif role == _QUALIFIER:
                    role = before or _QUALIFIER
                continue
            # Most words are fields or plain uses of a local variable, which need few of the tests in `_word`.
            lead = code[offset - 2 : offset]
            if lead == "->" and following not in "#\"'" and offset not in named:
                self._member(name, offset, offset - 2, after, following == "(" and not stars, following)
            elif not before and name in known and self._is_plain_use(known[name], offset, lead, following):
                ends[offset + len(name)] = known[name]
            else:
                role = self._word(name, offset, after, bool(stars), following, before)
        return Passage(source, self.mentions, self.handed)

    def _is_plain_use(self, local: Local, offset: int, lead: str, following: str) -> bool:
        """`lead` is the two characters before the variable's name."""
        if local.may_be_function or local in self._hidden:
            return False
        if following in "-.[;=+<>!&|":
            return lead[-1:] in "( " and lead[:1] not in ".>"
        is_argument = following in ",)" and (lead[-1:] == "(" or (lead == ", " and following == ","))
        return is_argument and offset not in self._found.named

    def _word(self, name: str, offset: int, after: int, has_stars: bool, following: str, before: int) -> int:
        """Returns the word's role. `following` is the next character, or `)` and `(`."""
        code = self.code
        mark = " " if before in _BEFORE_DECLARED_NAME else self.operands.mark(offset)
        if offset in self._found.named:
            self._note_variable(name, offset)
            return _TYPE_NAME
        is_pasted = mark == "#" or following == "#" or (following in "\"'" and name in _STRING_PREFIXES)
        if is_pasted or before == _LABEL or (mark == "~" and offset - 1 in self._found.named):
            return _NO_ROLE
        is_called = following == "(" and not has_stars
        if mark == "." or (mark == ">" and code.endswith("->", 0, self.operands.trimmed(offset))):
            sign = self.operands.trimmed(offset) - (1 if mark == "." else 2)
            self._member(name, offset, sign, after, is_called, following)
            return _NO_ROLE
        if before == _TAG:
            return self._tag(name, offset, following)
        if is_called:
            if before != _PRIMITIVE and not (before == _TYPE_NAME and self._is_head(offset, after)):
                self._call(shapes.LOCAL_CALL if self._is_local(name, offset) else shapes.CALL, name, offset, after)
            return _NO_ROLE
        if mark == "}" and self._defines_type and following in ";=[,":
            self._type, self._defines_type, before = _NOT_A_RECORD, False, _TYPE_NAME
        is_declared = before in _TYPE_ROLES or (self._found.cpp and self._follows_cpp_type(offset))
        if is_declared and not has_stars and following[:1] in ";,=[):" and not _is_macro_like(name):
            self._declare(name, offset, after, following)
            return _NO_ROLE
        if len(following) > 1 and mark in "(*" and self._bracketed_name(name, offset, after, mark):
            return _NO_ROLE
        if following == ")" and mark == "," and self._is_field_name(name, offset):
            return _NO_ROLE
        if following == ":" and mark in ";{}" and not code.startswith("::", after):
            return _NO_ROLE
        return self._value(name, offset, after, has_stars, following[:1], before, mark)

    def _value(
        self, name: str, offset: int, after: int, has_stars: bool, following: str, before: int, mark: str
    ) -> int:
        """A word that is not called and declares nothing: a variable, a constant, a function or a type."""
        is_alone = following in ",;)}:" and not has_stars and mark in ",(=?:{&)"
        if name in self._locals and (local := self._local(name, offset)):
            self.operands.ends[offset + len(name)] = local
            if is_alone and local.may_be_function:
                self._stands_alone(offset, len(name), mark, following, None)
            return _NO_ROLE
        is_given = name in self._given
        number = self._add(shapes.PARAMETER if is_given else shapes.WORD, name, offset)
        self.mentions[number].access = self._access(offset, offset + len(name), after, following)
        if is_alone and (is_given or not name.isupper()):
            self._stands_alone(offset, len(name), mark, following, number)
        if has_stars and not before and not self._is_pointer_declaration(offset + len(name), after, mark):
            return _NO_ROLE
        # In `struct user __attribute *name`, the type is not the last word.
        if before not in _TYPE_ROLES or not (self._is_tagged or name.startswith("__")):
            self._type, self._is_tagged = None if is_given else Type(name), False
        return _TYPE_NAME

    def _is_pointer_declaration(self, end: int, after: int, mark: str) -> bool:
        """`T *name` and `T* name` declare. With spaces on both sides or on none, that may be a product."""
        is_one_sided = (self.code[end] == "*") != (self.code[after - 1] == "*")
        if mark in ";{}" or (is_one_sided and mark in "(,)"):
            return True
        return mark in "(," and end < self.head_end

    def _follows_cpp_type(self, offset: int) -> bool:
        """As in `Item& item` and `vector<Item> items`."""
        return self._found.cpp and self.code[offset - 2 : offset] in ("> ", "& ") and self.code[offset - 3] not in " -"

    def _stands_alone(self, offset: int, length: int, mark: str, following: str, number: int | None) -> None:
        self.values.append((offset, offset + length))
        if number is not None and following in ",)" and mark in ",(&)" and (call := self.call_around(offset)):
            self.handed[number] = self.mentions[call[0]].name, call[1]

    def _add(self, form: int, name: str, offset: int) -> int:
        line_starts, number = self._text.line_starts, len(self.mentions)
        line, end = bisect_right(line_starts, offset), offset + len(name)
        written = self._original[offset:end] if self._original else name
        self.mentions.append(Mention(form, written, line, offset - line_starts[line - 1] + 1))
        self.operands.ends[end], self.offsets[number] = number, offset
        return number

    def _call(self, form: int, name: str, offset: int, bracket: int) -> int:
        number = self._add(form, name, offset)
        if form == shapes.LOCAL_CALL and name in self._locals:
            self.operands.ends[offset + len(name)] = self._locals[name]
        if listed := _ARGUMENTS.match(self.code, bracket):
            mention, inside = self.mentions[number], listed[0][1:-1]
            mention.count, mention.lines = count_arguments(inside), inside.count("\n")
            self._calls.append((number, bracket + 1, listed.end()))
        return number

    def _member(self, name: str, offset: int, sign: int, after: int, is_called: bool, following: str) -> None:
        """`sign` is the offset of the `.` or the `->`."""
        code, operand = self.code, self.operands.before(sign)
        is_number = operand is None and code[sign] == "." and (code[sign - 1].isdigit() or code[sign - 1] == ".")
        if is_number:
            return
        if name in self._given:
            access = self._access(offset, offset + len(name), after, following[:1])
            self.handed[self._add(shapes.PARAMETER, name, offset)] = shapes.AS_FIELD, access
            del self.operands.ends[offset + len(name)]
            return
        if is_called or (len(following) > 1 and code.startswith("(*", code.rfind("(", 0, offset))):
            number = self._call(shapes.MEMBER_CALL, name, offset, after if is_called else code.find("(", after))
        else:
            number = self._add(shapes.FIELD, name, offset)
            self.mentions[number].access = self._access(offset, offset + len(name), after, following[:1])
            if following[:1] in ",)" and self._calls and (call := self._whole_argument(offset)):
                self.handed[number] = self.mentions[call[0]].name, call[1]
        self.mentions[number].receiver = operand.type if isinstance(operand, Local) else operand

    def _is_field_name(self, name: str, offset: int) -> bool:
        """As the last argument of `offsetof` and of `container_of`."""
        if not self._calls or not self.mentions[self._calls[-1][0]].name.endswith("of") or name in self._given:
            return False
        owner = _BEFORE_FIELD_NAME.search(self.code, self.offsets[self._calls[-1][0]], offset)
        if owner:
            self.mentions[self._add(shapes.FIELD, name, offset)].receiver = (
                None if owner[1] in self._given else Type(owner[1])
            )
        return owner is not None

    def _whole_argument(self, offset: int) -> tuple[int, int] | None:
        """The call that has a field as an argument. That may be a macro which assigns to it."""
        call = self.call_around(offset)
        return call if call and self.operands.mark(self.operands.start_of(offset)) in ",(" else None

    def _access(self, offset: int, end: int, after: int, following: str) -> int:
        if end in self._stepped:
            return shapes.READ | shapes.WRITE
        change = _CHANGE.match(self.code, after) if following in "=+-*/%&|^<>)" else None
        if change is None:
            return shapes.READ
        start = self.operands.start_of(offset)
        if change[1]:
            # `(p->count)++` changes the field, and `get(p->count)++` does not.
            bracket = self.operands.trimmed(start) - 1
            if self.code[bracket] != "(" or self.operands.trimmed(bracket) in self.operands.ends:
                return shapes.READ
            start = bracket
        is_through_pointer = self.operands.mark(start) == "*" or self.code.endswith(
            "*)", 0, self.operands.trimmed(start)
        )
        if is_through_pointer and not change[3]:
            return shapes.READ
        return shapes.WRITE if change[2] else shapes.READ | shapes.WRITE

    def _tag(self, name: str, offset: int, following: str) -> int:
        if following == "{":
            self._local_tags.add(name)
            self._defines_type = True
        if name not in self._local_tags:
            self._add(shapes.TAG, name, offset)
        self._type, self._is_tagged = _NOT_A_RECORD if name in self._local_tags else Type(name), True
        return _TYPE_NAME

    def _bracketed_name(self, name: str, offset: int, after: int, mark: str) -> bool:
        """`(name)(...)` and `(*name)(...)`, which may declare or call. Says whether it is one of those."""
        opening = self.code.rfind("(", 0, offset)
        lead = self.code[max(0, opening - 40) : opening].rstrip()
        follows_word = (lead[-1:].isalnum() or lead[-1:] in "_*") and not lead.endswith(("return", "else"))
        if follows_word and mark == "*":
            self._add_local(name, offset, shapes.CALLABLE)
        elif not follows_word:
            form = shapes.LOCAL_CALL if self._is_local(name, offset) else shapes.BRACKETED_CALL
            self._call(form, name, offset, self.code.find("(", after))
        return not follows_word or mark == "*"

    def _is_head(self, offset: int, after: int) -> bool:
        """`Type name(...) {` on one line defines a function, in a branch that was not parsed."""
        return bool(_THEN_BODY.match(self.code, after)) and self.code[max(0, offset - 2) : offset].strip() != ""

    def _note_variable(self, name: str, offset: int) -> None:
        """A variable that is a symbol is known, so that its initialiser can be read."""
        self._type, self._is_tagged = Type(name), False
        if written := self._found.variable_types.get(offset):
            self.mentions[self._add(shapes.DECLARED, name, offset)].type = written

    def _declare(self, name: str, offset: int, after: int, following: str) -> None:
        written = None if self._follows_cpp_type(offset) else self._type
        if written and following == "[" and (dimensions := _DIMENSIONS.match(self.code, after)):
            self._add_local(name, offset, Type(written.name, dimensions[0].count("[")))
        else:
            self._add_local(name, offset, written)
        for further in self._further_names(after) if following in ",=[" else ():
            self._add_local(further, offset, written)

    def _add_local(self, name: str, offset: int, written: Type | None) -> None:
        local, earlier = (
            Local(name, offset, written, shapes.may_be_function(written.name if written else "", name)),
            self._locals.get(name),
        )
        if earlier is not None:
            earlier.until = offset
        if earlier is not None and earlier.type != written:
            self._hidden[local] = earlier
        self._locals[name] = local
        if self.code.startswith(name, offset):
            self.operands.ends[offset + len(name)] = local

    def _local(self, name: str, offset: int) -> Local | None:
        """Of two variables of different types, the one whose scope this is."""
        local = self._locals.get(name)
        while local is not None and local in self._hidden and not self._is_in_scope(local.offset, offset):
            local = self._locals[name] = self._hidden[local]
        return local

    def _is_local(self, name: str, offset: int) -> bool:
        local = self._local(name, offset) if name in self._locals else None
        return name in self._given or (local is not None and self._is_in_scope(local.offset, offset))

    def _is_in_scope(self, declared: int, offset: int) -> bool:
        if declared < self.head_end:
            return True
        depth = 0
        for brace in _BRACES.finditer(self.code, declared, offset):
            depth += 1 if brace[0] == "{" else -1
            if depth < 0:
                return False
        return True

    def _further_names(self, start: int) -> list[str]:
        """The other names of a declaration such as `int a = 1, *b;`."""
        rest = self.code[start : max(start, self.code.find(";", start, min(self.end, start + _LONGEST_DECLARATION)))]
        if "," not in rest:
            return []
        rest = _INNER.sub("", rest)
        return [] if ")" in rest else [name for name in _FURTHER_NAME.findall(rest) if not _is_macro_like(name)]

    def call_around(self, offset: int) -> tuple[int, int] | None:
        """The mention of the call that has a whole argument at an offset, and the argument's position."""
        place = bisect_right(self._calls, offset, key=_ARGUMENTS_START)
        for number, start, end in reversed(self._calls[max(0, place - 12) : place]):
            if offset < end:
                before = self.code[start:offset]
                is_whole = before.count("(") == before.count(")") and before.count("{") == before.count("}")
                return (
                    (number, count_arguments(before + "_") - 1)
                    if is_whole and len(before) <= _LONGEST_DECLARATION
                    else None
                )
        return None


def _is_macro_like(name: str) -> bool:
    return "_" in name and name.isupper()


def count_arguments(inside: str) -> int:
    if "," not in inside:
        return 1 if inside.strip() else 0
    return (_INNER.sub("", inside) if "(" in inside or "{" in inside else inside).count(",") + 1

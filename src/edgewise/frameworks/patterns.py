"""The paths of routes: each framework's spelling becomes `/users/{id}`, and a request's URL is held against them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from edgewise.frameworks.values import FROM_PARAMETER, HOLE, SHARED

UNKNOWN_PART = "{?}"
UNFOLLOWED = "unfollowed mount"
"""The private target of the edge at a mount whose router could not be worked out."""
REST = "\2"
"""Stands behind a parameter that takes slashes too, until the pattern is shown."""

_HOLES = re.compile(f"[{HOLE}{FROM_PARAMETER}]+")
_BRACED = r"\{(?P<rest>\*{0,2})(?P<name>\w+)(?P<more>(?:[^{}]|\{[^{}]*\})*)\}"
_PLACEHOLDERS = {
    "brace": re.compile(_BRACED),
    "colon": re.compile(r"(?<!\w)(?:(?P<rest>\*)|:)(?P<name>[A-Za-z_]\w*)(?P<more>(?:\([^()]*\))?[?*+]?)"),
    "angle": re.compile(r"<(?:(?P<more>[^<>]*):)?(?P<name>\w+)(?P<rest>)>"),
    "bracket": re.compile(r"\[\[?(?P<rest>\.\.\.)?(?P<name>\w+)(?P<more>)\]\]?"),
}
_GROUP = re.compile(r"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.|\([^()]*\))*\))*\)\??")
_OWN_HOSTS = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|test|testserver)(?::.*)?")
_PARAMETER = re.compile(r"\{[^{}]*\}")


def pattern_of(path: str, placeholders: str) -> str:
    def parameter(found: re.Match[str]) -> str:
        takes_rest = found["rest"] or (found["more"] or "").strip(":") in ("path", "...", "*", "+", ".*", ".+")
        return f"{{{found['name']}}}{REST if takes_rest else ''}"

    return _HOLES.sub(UNKNOWN_PART, _PLACEHOLDERS[placeholders].sub(parameter, path.replace("{$}", "")))


def pattern_of_regex(regex: str) -> str:
    def parameter(group: re.Match[str]) -> str:
        named = re.match(r"\(\?P?<(\w+)>(\.[*+])?", group[0])
        if named:
            return f"{{{named[1]}}}{REST if named[2] else ''}"
        return _GROUP.sub(parameter, group[0][3:].rstrip("?")[:-1]) if group[0].startswith("(?:") else UNKNOWN_PART

    text = _GROUP.sub(parameter, regex.removeprefix("^").removesuffix("$").removesuffix("\\Z"))
    return _HOLES.sub(UNKNOWN_PART, re.sub(r"\\(\W)", r"\1", text).replace("/?", "/"))


def join(parts: Iterable[str], how: str) -> str:
    """`plain` puts them side by side, `slash` has one slash between them, and `trim` also drops a last slash."""
    whole = ""
    for part in filter(None, parts):
        whole = whole + part if how == "plain" else f"{whole.rstrip('/')}/{part.lstrip('/')}"
    whole = whole.rstrip("/") if how == "trim" else whole
    return whole if whole.startswith(("/", UNKNOWN_PART)) else f"/{whole}"


def awaited(names: Sequence[str], filling: str) -> str:
    """In hex, so that nothing in it is taken for a parameter."""
    return SHARED + SHARED.join([filling, *names]).encode().hex() + SHARED


def with_shared(pattern: str, shared: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        filling, *names = bytes.fromhex(found[1]).decode().split(SHARED)
        text = next((shared[name] for name in names if name in shared), "")
        return text.replace("{}", _HOLES.sub(UNKNOWN_PART, filling))

    if SHARED not in pattern:
        return pattern
    return re.sub("/+", "/", re.sub(f"{SHARED}((?:[0-9a-f]{{2}})*){SHARED}", value, pattern))


def shown(pattern: str) -> str:
    return pattern.replace(REST, "")


def other_host(url: str) -> tuple[str, str]:
    """The host that a URL names, without its user and unless it is this one, and the rest of the URL."""
    absolute = re.match(r"(?:[\w\0]+:)?//(?:[^/@]*@)?([^/?#]*)", url := _HOLES.sub(HOLE, url))
    if not absolute or absolute[1].partition(":")[0] == HOLE or _OWN_HOSTS.fullmatch(absolute[1]):
        return "", url
    return absolute[1], url[absolute.end() :] or "/"


def path_of_url(url: str) -> tuple[str, bool] | None:
    """The path with `HOLE` for each unknown part, and whether something unknown stands before it.

    None for another host, and for what is no URL.
    """
    url = re.split("[?#]", _PARAMETER.sub(HOLE, _HOLES.sub(HOLE, url)), maxsplit=1)[0]
    if other_host(url)[0]:
        return None
    if absolute := re.match(r"(?:[\w\0]+:)?//[^/]*", url):
        url = url[absolute.end() :] or "/"
    path = url.removeprefix(HOLE)
    if not path.strip(f"/{HOLE}") and url != "/":
        return None
    if not path.startswith("/"):
        return (f"/{path}", True) if "/" in path and " " not in path else None
    return path, path != url


def fit(path: str, pattern: str) -> int | None:
    """How many of a pattern's segments a path spells out, or None if it cannot be a request for it."""
    given, wanted = path.strip("/").split("/"), pattern.strip("/").split("/")
    literal = 0
    for number, segment in enumerate(wanted):
        if segment.endswith((REST, "*")) and len(given) > number:
            return literal
        if number >= len(given):
            return None
        if "{" not in segment:
            # A query string that is put on by a variable leaves a hole behind the last segment.
            spelled = given[number].removesuffix(HOLE) if number == len(given) - 1 else given[number]
            if spelled != segment or (not segment and given[number]):
                return None
            literal += 1
        elif not _fits_segment(given[number], segment):
            return None
    return literal if len(given) == len(wanted) else None


def _fits_segment(given: str, segment: str) -> bool:
    before, *_, after = _PARAMETER.split(segment)
    return bool(given) and (given == HOLE or (given.startswith(before) and given.endswith(after)))

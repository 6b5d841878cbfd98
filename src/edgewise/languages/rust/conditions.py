"""The one configuration that is taken to be compiled: a test build for 64-bit Linux, with the default features."""

import re

from edgewise.languages.rust.cargo import Package

_TARGET = (
    "test",
    "debug_assertions",
    "unix",
    'panic="unwind"',
    'target_arch="x86_64"',
    'target_endian="little"',
    'target_env="gnu"',
    'target_family="unix"',
    'target_os="linux"',
    'target_pointer_width="64"',
    *(f'target_has_atomic="{width}"' for width in (8, 16, 32, 64, "ptr")),
)
_TOKEN = re.compile(r'(\w+)\s*\(|\)|\w+(?:\s*=\s*"[^"]*")?')


def options(package: Package) -> list[str]:
    return [*_TARGET, *(f'feature="{feature}"' for feature in package.features)]


def holds(condition: str, package: Package) -> bool:
    """Whether all of the `cfg` predicates in a list are true."""
    enabled = {"true", *options(package)}
    groups: list[tuple[str, list[bool]]] = [("all", [])]
    for token in _TOKEN.finditer(condition):
        if token[1]:
            groups.append((token[1], []))
        elif token[0] != ")":
            groups[-1][1].append("".join(token[0].split()) in enabled)
        elif len(groups) > 1:
            operator, values = groups.pop()
            groups[-1][1].append(all(values) if operator == "all" else any(values) != (operator == "not"))
    return all(groups[0][1])

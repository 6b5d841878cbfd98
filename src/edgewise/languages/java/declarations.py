"""Reads classes one declaration at a time, by the keys of `Interface.declarations`.

A class is the project's, a library's, or *absent*: only its name is known.
"""

from collections.abc import Sequence

from edgewise.binding.project import Project
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.library import Libraries
from edgewise.languages.java.shapes import GENERATED, INTERFACE, Body, Field, Interface, Method, Shape, Transfer
from edgewise.languages.java.type_values import in_project
from edgewise.syntax.facts import path_of


class Declarations:
    """`path` and `body` are of the file that is being bound. Its local classes are known to no other."""

    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.libraries = Libraries(project.layout)
        self.path = ""
        self.body = Body()
        self._project = project

    def shape(self, class_id: str) -> Shape | None:
        """To read anything but its methods and fields."""
        return self._shape(class_id, class_id)

    def _shape(self, class_id: str, key: str) -> Shape | None:
        path, separator, _ = class_id.partition("::")
        if not separator:
            return self.libraries.shape(class_id)
        return self._project.declaration(path, key).classes.get(class_id) or self.body.classes.get(class_id)

    def methods(self, class_id: str, name: str) -> Sequence[Method]:
        shape = self._shape(class_id, f"{class_id} method {name}")
        return shape.methods.get(name, ()) if shape else ()

    def method_names(self, class_id: str) -> list[str]:
        shape = self._shape(class_id, f"{class_id} names")
        return list(shape.methods) if shape else []

    def abstract_names(self, class_id: str) -> list[str]:
        shape = self._shape(class_id, f"{class_id} abstract")
        return shape.abstract_names() if shape else []

    def field(self, class_id: str, name: str) -> Field | None:
        shape = self._shape(class_id, f"{class_id} field {name}")
        return shape.fields.get(name) if shape else None

    def package_of(self, owner: str) -> str:
        """The package of a project class, or of a path."""
        return self._project.declaration(path_of(owner), "package").package

    def imports(self, path: str, name: str) -> Sequence[str]:
        """The qualifiers under which a file imports a name, which may be `*`."""
        return self._project.declaration(path, f"import {name}").imports.get(name, ())

    def static_imports(self, path: str, name: str) -> Sequence[str]:
        return self._project.declaration(path, f"import {name}").static_imports.get(name, ())

    def transfers(self, path: str, key: str) -> Sequence[Transfer]:
        return self._project.declaration(path, key).transfers.get(key, ())

    def around(self, class_id: str) -> list[tuple[str, Shape]]:
        """A class and those around it, innermost first."""
        found = []
        while shape := self.shape(class_id):
            found.append((class_id, shape))
            class_id = shape.outer
        return found

    def is_interface(self, class_id: str) -> bool:
        shape = self.shape(class_id)
        return bool(shape and shape.flags & INTERFACE)

    def symbol_of(self, class_id: str) -> str:
        """A generated class has none, so the class around it stands for it."""
        shape = self.shape(class_id)
        return shape.outer if shape and shape.flags & GENERATED and in_project(class_id) else class_id

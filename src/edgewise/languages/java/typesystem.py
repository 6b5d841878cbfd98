"""The parts of Java's type system, put together. What they work out is kept from one file to the next."""

from edgewise.binding.project import Project
from edgewise.languages.java.classes import Classes
from edgewise.languages.java.declarations import Declarations
from edgewise.languages.java.layout import Layout
from edgewise.languages.java.members import Members
from edgewise.languages.java.overloads import Overloads
from edgewise.languages.java.shapes import Interface
from edgewise.languages.java.subtyping import Subtyping


class TypeSystem:
    def __init__(self, project: Project[Layout, Interface]) -> None:
        self.project = project
        self.declarations = Declarations(project)
        self.classes = Classes(project, self.declarations)
        self.members = Members(self.classes, self.declarations)
        self.subtyping = Subtyping(self.classes, self.declarations)
        self.overloads = Overloads(self.classes, self.members, self.subtyping)

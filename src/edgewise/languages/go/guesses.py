"""Candidates by name: for a member of an unknown receiver, and for a method that reflection asks for."""

import re

from edgewise.binding.namesakes import Namesake, Surroundings, examined, guess
from edgewise.binding.project import Posting, Project
from edgewise.binding.sites import Verdict
from edgewise.languages.go import library
from edgewise.languages.go import terms as t
from edgewise.languages.go import values as v
from edgewise.languages.go.evaluation import Evaluator
from edgewise.languages.go.facts import METHODS, File, Member, Reflection
from edgewise.languages.go.layout import Layout
from edgewise.languages.go.names import file_of, folder_of, is_exported, is_test


class _InFolders:
    """The files of some packages, as a container."""

    def __init__(self, folders: set[str]) -> None:
        self._folders = folders

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and folder_of(path) in self._folders


class Guesses:
    """`folders` are the packages that the file imports."""

    def __init__(self, project: Project[Layout, File], evaluator: Evaluator, folders: set[str]) -> None:
        self._project = project
        self._evaluator = evaluator
        self._path = evaluator.packages.path
        self._in_sight = _InFolders({*folders, folder_of(self._path)})

    def namesakes(self, posting: Posting[list[Member]], name: str) -> list[Member]:
        """The project's methods or fields that this file could mean by a name."""
        own, exported = folder_of(self._path), is_exported(name)
        posted = self._project.posted(posting, name)
        return [member for path, members in posted if exported or folder_of(path) == own for member in members]

    def ranked(self, receiver: t.Term, name: str, caller: str, members: list[Member]) -> Verdict:
        here = Surroundings(self._path, self._in_sight, is_test(self._path), caller)
        receiver_name = receiver.name if isinstance(receiver, t.Name | t.Select) else ""
        chosen = examined(here, receiver_name, members, lambda member: (file_of(member.symbol), member.owner))
        candidates = [
            Namesake(each.symbol, file_of(each.symbol), each.owner, in_test=is_test(file_of(each.symbol)))
            for each in chosen
        ]
        built_in = (0, 0) if is_exported(name) else None
        return guess(here, receiver_name, candidates, built_in, capped=len(chosen) < len(members))

    def reflected(self, reflection: Reflection) -> list[str]:
        """The methods that `MethodByName` may give: of the value's type, or else by the name alone."""
        members = self._evaluator.members
        pattern = re.compile(".*".join(map(re.escape, reflection.pieces)))
        subject = v.dereferenced(self._evaluator.value(self._path, reflection.subject))
        if isinstance(subject, v.Named) and not isinstance(members.underlying(subject), v.Interface):
            methods = [(name, each.symbol) for name, each in members.method_set(subject).methods.items()]
        elif len(reflection.pieces) == 1:
            methods = [(reflection.pieces[0], each.symbol) for each in self.namesakes(METHODS, reflection.pieces[0])]
        else:
            methods = self._methods_of_package()
        fitting = {symbol for name, symbol in methods if is_exported(name) and pattern.fullmatch(name)}
        return sorted(symbol for symbol in fitting if not library.is_library(symbol))

    def _methods_of_package(self) -> list[tuple[str, str]]:
        files = [self._project.interface(path) for path in self._project.files_in(folder_of(self._path))]
        return [(term.name, term.symbol) for file in files for term in file.terms if isinstance(term, t.Method)]

"""The parts of binding that all languages share."""

import pytest
from msgspec import Struct

from edgewise.binding.doubts import Doubt
from edgewise.binding.driver import bind_file
from edgewise.binding.namesakes import MOST_EXAMINED, Namesake, Surroundings, examined, guess
from edgewise.binding.project import MAX_DEPTH, Project, TooDeepError, lookup_code, remembered
from edgewise.binding.sites import TOO_DEEP, Bound, Site, resolved
from edgewise.binding.terms import Excerpt, Ref, Table, fingerprint
from edgewise.resolution.confidence import calibration


class Term(Struct, frozen=True, tag=True):
    name: str = ""
    count: int = 0
    parts: tuple[Ref, ...] = ()


def site(line, verdict):
    return Site("call", line, 1, "f", "a.py", verdict)


def test_a_unit_that_goes_too_deep_keeps_what_it_found_and_leaves_the_rest_open():
    class Binder:
        def units(self):
            return [(4, 3), (1, 2)]

        def findings(self, lines):
            yield site(lines[0], resolved("scope", "a.py::f"))
            raise TooDeepError

        def left_open(self, lines):
            return [site(line, TOO_DEEP) for line in lines]

        def finish(self, sites):
            return Bound(sites)

    found = [(each.line, each.verdict.evidence) for each in bind_file(Binder()).sites]
    assert found == [(1, "scope"), (2, "too-deep"), (3, "too-deep"), (4, "scope")]


class Chain:
    def __init__(self):
        self.project = Project(None, [], None)

    @remembered()
    def length(self, number):
        self.project.exists(str(number))
        return number and 1 + self.length(number - 1)


def test_a_remembered_result_brings_its_lookups_and_its_depth_to_each_file():
    chain = Chain()
    for _ in range(2):
        lookups = chain.project.begin_file()
        assert [chain.length(1), chain.length(2), chain.length(2)] == [1, 2, 2]
        assert lookups == {lookup_code("exists", name) for name in "012"}
    assert chain.length(MAX_DEPTH - 1) == MAX_DEPTH - 1
    for each in (chain, Chain()):
        with pytest.raises(TooDeepError):
            each.length(MAX_DEPTH)


def test_an_excerpt_and_a_fingerprint_do_not_depend_on_the_rest_of_the_table():
    def table(*others, leaf="leaf"):
        terms = Table(Term())
        for other in others:
            terms.shared(Term(other))
        return terms.terms, terms.shared(Term("root", 2, (terms.shared(Term(leaf)), terms.shared(Term(leaf)))))

    terms, root = table("x", "y")
    excerpt = Excerpt(terms)
    assert (excerpt.take(root), excerpt.close()) == (1, [Term(), Term("root", 2, (2, 2)), Term("leaf")])
    prints = [fingerprint(terms, [root]) for terms, root in (table(), table("x"), table(leaf="other"))]
    assert prints[0] == prints[1] != prints[2]


def test_a_doubt_unsettles_a_verdict():
    plain, table = resolved("import", "a.py::f"), calibration("python")
    assert table.is_settled(site(1, plain))
    assert not table.is_settled(site(1, plain.doubted(Doubt.DECORATOR)))


def test_namesakes_rank_by_nearness_and_only_the_near_ones_of_many_are_examined():
    here = Surroundings("shop/a.py", {"lib/b.py"})
    paths = ["far/d.py", "shop/c.py", "lib/b.py"]
    assert guess(here, "x", [Namesake(path, path, "T") for path in paths]).targets == tuple(reversed(paths))
    many = [f"far/{number}.py" for number in range(MOST_EXAMINED)] + paths
    assert examined(here, "x", many, lambda path: (path, "T")) == paths[1:]

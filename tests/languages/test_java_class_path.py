"""The class path that Maven and Gradle builds give, from caches that the tests lay out."""

import pytest

from edgewise.jvm.classpath import class_path, repository_jars
from edgewise.workspace.files import ProjectFiles
from support import write

MAVEN, GRADLE = ".m2/repository", ".gradle/caches/modules-2/files-2.1"


def named(artifact, version="", more=""):
    return f"<groupId>g</groupId><artifactId>{artifact}</artifactId><version>{version}</version>{more}"


def needs(*listed):
    return f"<dependencies>{''.join(f'<dependency>{each}</dependency>' for each in listed)}</dependencies>"


def manages(*listed):
    return f"<dependencyManagement>{needs(*listed)}</dependencyManagement>"


def pom(*parts):
    return f'<project xmlns="urn:pom">{"".join(parts)}</project>'


def installed(artifact, version, *parts, jar=True, cache=MAVEN):
    stem = f"{cache}/g/{artifact}/{version}/{'digest/' if cache == GRADLE else ''}{artifact}-{version}"
    return {f"{stem}.pom": pom(named(artifact, version), *parts), **({f"{stem}.jar": b""} if jar else {})}


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)

    def run(caches, project):
        write(tmp_path, caches)
        found = class_path(ProjectFiles(write(tmp_path / "shop", project), [], sorted(project)))
        return [jar.stem for jar in found.jars], found.missing

    return run


def test_maven_with_parents_boms_and_sibling_modules(resolve):
    without = "<exclusions><exclusion><groupId>g</groupId><artifactId>excluded</artifactId></exclusion></exclusions>"
    bom = named("bom", "${bom.version}", "<type>pom</type><scope>import</scope>")
    starter = needs(
        named("core", "1"),
        named("excluded", "1"),
        named("optional", "1", "<optional>true</optional>"),
        named("testing", "1", "<scope>test</scope>"),
    )
    caches = installed("boot", "1", "<properties><bom.version>1</bom.version></properties>", manages(bom), jar=False)
    caches |= installed("bom", "2", manages(named("starter", "${project.version}"), named("core", "3")), jar=False)
    caches |= installed("bom", "1", jar=False) | installed("starter", "2", starter) | installed("starter", "9")
    caches |= installed("core", "3", needs(named("deep", "[1,2)"), named("starter", "9"))) | installed("core", "1")
    for artifact in ("deep", "excluded", "optional", "testing", "model"):
        caches |= installed(artifact, "1")
    own_parent = f"<parent>{named('shop', '1')}</parent>"
    project = {
        "pom.xml": pom(
            f"<parent>{named('boot', '1')}</parent><artifactId>shop</artifactId>",
            "<properties><bom.version>2</bom.version></properties>",
        ),
        "model/pom.xml": pom(own_parent, "<artifactId>model</artifactId>", needs(named("starter", "", without))),
        "web/pom.xml": pom(own_parent, "<artifactId>web</artifactId>", needs(named("model", "1"), named("gone", "1"))),
    }
    assert resolve(caches, project) == (["starter-2", "core-3", "deep-1"], ["g:gone"])


def test_gradle_with_a_platform_a_catalog_and_variables(resolve):
    caches = installed("bom", "1", manages(named("bell", "1.9")), jar=False, cache=GRADLE)
    for artifact, version in (("bell", "1.9"), ("bell", "1.10"), ("horn", "1"), ("horn", "2"), ("drum", "1")):
        caches |= installed(artifact, version, cache=GRADLE)
    caches |= installed("pipe", "1", needs(named("reed", "1")), cache=GRADLE) | installed("reed", "4", cache=GRADLE)
    script = """
        implementation(platform("g:bom:1"))
        implementation 'g:bell'
        api "g:horn:${hornVersion}"
        // api "g:drum:1"
        implementation(libs.long.pipe)
    """
    catalog = (
        '[versions]\np = "1"\n[libraries]\nlong-pipe = { module = "g:pipe", version.ref = "p" }\nidle = "g:idle:1"'
    )
    project = {"build.gradle": script, "gradle.properties": "hornVersion=1", "gradle/libs.versions.toml": catalog}
    assert resolve(caches, project) == (["pipe-1", "bell-1.9", "horn-1", "reed-4"], [])


def test_broken_and_circular_poms_end_and_lead_nowhere_else(resolve):
    circular = f"<parent>{named('a', '1')}</parent><properties><v>${{v}}${{v}}</v></properties>"
    project = {
        "pom.xml": pom(named("a", "1"), circular, needs(named("../../../outside", "1"), named("b", "${v}"))),
        "bad/pom.xml": "<project><unclosed>",
        "libs.versions.toml": "libraries = 3",
    }
    assert resolve({"outside/1/outside-1.jar": b""}, project) == ([], ["g:../../../outside", "g:b"])


def test_the_repositorys_own_jars_are_apart(tmp_path):
    files = ProjectFiles(write(tmp_path, {"app/pom.xml": pom(), "app/lib/own.jar": b""}), [], ["app/pom.xml"])
    assert (class_path(files).jars, repository_jars(files)) == ([], [tmp_path / "app/lib/own.jar"])

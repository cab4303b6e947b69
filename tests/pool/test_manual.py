import re

from tests.support import ROOT, Project


def test_the_example_project_is_verified(site, tmp_path):
    files = re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", (ROOT / "docs/projects.md").read_text(), re.M | re.S)
    for name, contents in files:
        (tmp_path / "example" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "example" / name).write_text(contents)
    project = Project(site, tmp_path / "example", tmp_path / "manual")
    assert "y in curve.mat, 200 entries: class, shape, finite, reference" in project.run().succeeded().output
    assert {folder.name for folder in project.results.iterdir()} == {"rate=0.5", "rate=2"}


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    targets = [page.parent / link for page in pages for link in re.findall(r"\]\(([^)#:]+)\)", page.read_text())]
    assert targets
    assert [target for target in targets if not target.exists()] == []

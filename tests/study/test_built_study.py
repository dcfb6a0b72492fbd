"""What a study does when a file in it is damaged, and when its names are unusual."""

import pytest

from reeltext.checks.audit import audit
from reeltext.study.tables import QUESTIONS
from tests.support.studies import reeltext


@pytest.mark.slow
def test_an_import_that_is_cut_short_is_named_until_it_is_mended(built, tmp_path):
    def failed():
        return [verdict.check for verdict in audit(built) if verdict.state == "failed"]

    (table := tmp_path / "own.csv").write_text("video,question,answer\ntalk1.mp4,Who?,Ada\n")
    reeltext(built, "import", "table", table)
    (file,) = built.imports.glob("*/*.parquet")
    file.write_bytes(file.read_bytes()[:-9])
    reeltext(built, "build")
    assert f"{file.name} is damaged" in reeltext(built, "status")
    assert "imports_load" in failed()
    reeltext(built, "import", "table", table)
    assert "damaged" not in reeltext(built, "status")
    assert "imports_load" not in failed()


@pytest.mark.slow
def test_a_domain_that_begins_with_a_dot_is_built_apart(built):
    manifest = built.manifest_file.read_text(encoding="utf-8")
    renamed = manifest.replace(",talks,", ",.NET,").replace(",sports,", ",NET,")
    built.manifest_file.write_text(renamed, encoding="utf-8")
    reeltext(built, "build")
    assert set(built.frame(QUESTIONS)["domain"]) == {".net", "net"}

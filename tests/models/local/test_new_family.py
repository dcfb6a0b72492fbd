"""The example under "Adding a family" in the docs, added in each of the two ways."""

import shutil
import sys

import pytest

from reeltext import plugins
from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.models.local import families, identity
from reeltext.models.local.families.base import Family
from reeltext.models.registry import Registry
from tests.support.asking_locally import group, merged, outcomes
from tests.support.manual import examples
from tests.support.still_frames import blotches

(EXAMPLE,) = examples("local-models.md", after="## Adding a family")
ASKED = group(blotches(3), [0, 1, "At 30s:", 2])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "llava15.py").write_text(EXAMPLE)
    yield tmp_path
    plugins.declared.cache_clear()
    for name in ("llava15", f"{families.__name__}.llava15"):
        sys.modules.pop(name, None)


def drop_in(folder, monkeypatch):
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(folder)])


def install(folder, monkeypatch, target="llava15:ADAPTERS"):
    (record := folder / "llava15-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: llava15\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[reeltext.families]\nllava15 = {target}\n")
    monkeypatch.syspath_prepend(folder)
    plugins.declared.cache_clear()


@pytest.mark.parametrize("add", [drop_in, install])
def test_one_file_makes_a_model_pack_with_the_answers_of_generate(
    add, folder, tiny, open_tiny, monkeypatch
):
    assert type(families.family_of(tiny("llava"))) is Family
    add(folder, monkeypatch)
    model = open_tiny("llava")
    packed = merged(model.answer([ASKED]))
    assert {answer.engine for answer in packed.values()} == {"packed, cpu, float32"}
    assert outcomes([packed]) == outcomes(model.checkpoint.answer_plainly(ASKED))
    other_frames = group(blotches(3, seed=1), [0, 1, "At 30s:", 2])
    assert outcomes([packed]) != outcomes(model.answer([other_frames]))


def test_another_package_takes_the_place_of_a_built_in_adapter(folder, tiny, monkeypatch):
    (folder / "llava15.py").write_text(EXAMPLE.replace('"llava":', '"smolvlm":'))
    install(folder, monkeypatch)
    assert type(families.family_of(tiny("smolvlm"))).__name__ == "Llava15"


def test_editing_a_packages_family_sets_its_answers_and_features_aside(
    folder, tiny, open_tiny, monkeypatch
):
    install(folder, monkeypatch)
    write_text(
        folder / "models" / "m.toml", f'provider = "transformers"\nmodel = "{tiny("llava")}"'
    )
    entry = Registry(folder / "models", folder / "cache").find("m")
    key, before = entry.fingerprint(), outcomes(open_tiny("llava").answer([ASKED]))
    (folder / "llava15.py").write_text(EXAMPLE.replace("return torch.cat", "return -torch.cat"))
    del sys.modules["llava15"]
    assert entry.fingerprint() != key
    assert outcomes(open_tiny("llava").answer([ASKED])) != before


def test_editing_a_built_in_family_changes_only_the_keys_of_those_that_use_it(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(identity, "FAMILIES", shutil.copytree(identity.FAMILIES, tmp_path / "copy"))
    kinds = ["smolvlm", "qwen2_vl", "qwen3_5", "idefics3"]

    def changed_by(name):
        before = {kind: identity.code_key(kind) for kind in kinds}
        (file := identity.FAMILIES / name).write_text(file.read_text() + "edited = True\n")
        return [kind for kind in kinds if identity.code_key(kind) != before[kind]]

    assert changed_by("qwen.py") == ["qwen2_vl", "qwen3_5"]
    assert changed_by("base.py") == kinds


def test_the_families_of_the_first_release_keep_their_answers():
    """After editing a family, see `AS_FIRST_RELEASED`."""
    plugins.declared.cache_clear()
    released = identity.AS_FIRST_RELEASED
    assert {kind: identity.code_key(kind) for kind in released} == released


def test_an_entry_point_that_names_no_dict_is_explained(folder, tiny, monkeypatch):
    install(folder, monkeypatch, "llava15:Llava15")
    with pytest.raises(ReeltextError, match=r"Llava15.*name a dict of Adapter classes"):
        families.family_of(tiny("llava"))

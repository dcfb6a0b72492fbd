import shutil
import subprocess
import sys
import tomllib
import zipfile
from functools import cache
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from itertools import chain
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    source, litter = tmp_path / "source", shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in ("src", "assets", "resources", "workflows", "dagster_home"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=litter)
    for file in ("pyproject.toml", "README.md", "workspace.yaml"):
        shutil.copy(ROOT / file, source)
    tree = shutil.copytree(source / "src" / "reeltext", tmp_path / "tree" / "reeltext")
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("reeltext/")}
    assert packed == {str(f.relative_to(tree.parent)) for f in tree.rglob("*") if f.is_file()}
    assert "reeltext/assets/graph.py" in packed


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = chain(project["dependencies"], *project["optional-dependencies"].values())
    declared = {canonicalize_name(Requirement(line).name) for line in wanted}
    # These two are installed apart, as the manual says.
    own = {"reeltext", "rapidocr_onnxruntime", *sys.stdlib_module_names}
    imported = {name for name in imports().modules if "." not in name} - own
    providers = packages_distributions()
    undeclared = {
        name for name in imported if declared.isdisjoint(map(canonicalize_name, providers[name]))
    }
    assert undeclared == set()


def test_there_is_no_import_circle():
    graph = imports()
    TopologicalSorter(
        {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    ).prepare()
    assert len(graph.modules) > 300


@cache
def imports():
    return grimp.build_graph("reeltext", include_external_packages=True, cache_dir=None)

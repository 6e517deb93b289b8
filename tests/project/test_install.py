import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, cwd, **environment):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )


@pytest.fixture
def checkout(tmp_path):
    built = shutil.ignore_patterns(
        ".*", "build", "dist", "results", "target", "*.egg-info", "*.so", "__pycache__"
    )
    return shutil.copytree(ROOT, tmp_path / "checkout", ignore=built)


def test_a_wheel_built_from_the_sdist_runs_from_any_folder_with_no_tools(checkout, tmp_path):
    built = python("-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", cwd=checkout)
    assert built.returncode == 0, built.stdout + built.stderr
    (wheel,) = (tmp_path / "dist").glob("*-cp311-abi3-*.whl")
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    zipfile.ZipFile(wheel).extractall(site)
    elsewhere.mkdir()
    (elsewhere / "names.txt").write_text("alice\nbob\n")
    bare = {"cwd": elsewhere, "PYTHONPATH": str(site), "PATH": ""}

    where = python("-c", "import accumulators as a, experiments as e; print(a.__file__, e.__file__)", **bare)
    assert where.stdout.count(str(site)) == 2, where.stderr
    run = python("-m", "experiments.run", "--quick", "--input", "names.txt", "--scheme", "bilinear", **bare)
    assert run.returncode == 0, run.stderr
    assert "names.txt" in (elsewhere / "results" / "report.html").read_text()
    assert (site / "experiments" / "peers" / "vb_driver" / "src" / "main.rs").is_file()


@pytest.mark.parametrize("package", ["build-essential", "libssl-dev", "cargo"])
def test_a_missing_tool_stops_the_build_with_the_line_that_installs_it(checkout, tmp_path, package):
    compiler = tmp_path / "cc"
    hides_openssl = 'case "$*" in *probe.c*) grep -rqs --include=probe.c openssl build && exit 1;; esac\n'
    if package != "build-essential":
        compiler.write_text(
            f"#!/bin/sh\nexport PATH='{os.environ['PATH']}'\n"
            + (hides_openssl if package == "libssl-dev" else "")
            + 'exec cc "$@"\n'
        )
        compiler.chmod(0o755)
    built = python("setup.py", "build_ext", cwd=checkout, CC=str(compiler), PATH="")
    assert built.returncode != 0
    assert f"sudo apt-get install {package}\n" in built.stderr
    assert "Traceback" not in built.stderr

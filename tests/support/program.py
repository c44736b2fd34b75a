"""Runs the built program, and gives independent answers to compare with."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("POINTCL_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "pointcl"
DATA = Path(os.environ.get("POINTCL_TEST_DATA", ""))
needs_data = pytest.mark.skipif(
    not os.environ.get("POINTCL_TEST_DATA"), reason="POINTCL_TEST_DATA is not set"
)


def run(*arguments, status=0, program=PROGRAM, env=None, **options):
    command = [str(word) for word in (program, *arguments)]
    result = subprocess.run(command, capture_output=True, env=os.environ | (env or {}), **options)
    assert result.returncode == status, (result.stdout + result.stderr).decode(errors="replace")
    return result


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def refusal(*arguments, status=1, **options):
    return run(*arguments, status=status, **options).stderr.decode()


def peak_mebibytes(*arguments):
    # Through a small process, since a child's peak starts from its parent's size.
    script = (
        "import os, sys; _, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)\n"
    )
    script += "print(use.ru_maxrss); sys.exit(status != 0)"
    return int(run("-S", "-c", script, PROGRAM, *arguments, "--quiet", program=sys.executable).stdout) / 1024


def nearest_distances(xyz, k):
    return KDTree(xyz).query(xyz, k + 1, workers=-1)[0][:, 1:]


def assert_lengths(found, expected, xyz):
    """Equal but for the rounding of float32 offsets from the middle of the points."""
    reach = np.linalg.norm(xyz - np.median(xyz, axis=0), axis=1)
    slack = 2.0**-22 * (reach + np.median(reach))
    error = np.abs(found - expected) - 2.0**-20 * expected
    assert (error.T <= slack).all(), error.max()


def assert_density(values, xyz, k=10):
    with np.errstate(divide="ignore"):
        assert_lengths(1 / (k * values.astype(float)), nearest_distances(xyz, k).mean(axis=1), xyz)

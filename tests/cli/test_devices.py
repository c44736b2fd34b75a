import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from program import ROOT, assert_density, refusal, report, run


def test_the_check_passes_and_runs_every_kernel():
    result = report("devices", "--check", env={"POINTCL_TUNING": "profile=1"})
    assert result["passed"]
    sources = "".join(path.read_text() for path in (ROOT / "kernels").rglob("*.cl"))
    kernels = set(re.findall(r"__kernel\s+void\s+(\w+)", sources))
    assert len(kernels) > 10
    assert kernels - result["seconds"].keys() == set()


def test_tuning_keeps_the_fastest_right_settings(xyz):
    cache = {"POINTCL_CACHE_DIR": "cache"}
    result = report("devices", "--tune", env=cache)
    assert result["passed"]
    assert [trial for trial in result["trials"] if trial["fault"]] == []
    starts = [row for row, trial in enumerate(result["trials"]) if not trial["setting"]]
    winners = []
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        (winner,) = (trial for trial in result["trials"][start:end] if trial["won"])
        assert all(0.95 * winner["seconds"] <= trial["seconds"] for trial in result["trials"][start:end])
        winners += filter(None, [winner["setting"]])
    assert len(starts) == 6
    assert Path(result["outputs"][0]).read_text().split() == [
        "pointcl-tuning",
        "1",
        ",".join(["layout=default", *winners]),
    ]
    run("density", "scan.npy", "-o", "density.npy", env=cache)
    assert_density(np.load("density.npy"), xyz)


def test_processes_share_a_cold_cache(xyz):
    def density(number):
        run("density", "scan.npy", "-o", f"{number}.npy", env={"POINTCL_CACHE_DIR": "cache"})
        assert_density(np.load(f"{number}.npy"), xyz)

    with ThreadPoolExecutor() as pool:
        list(pool.map(density, range(3)))
    entries = {path: path.stat().st_ino for path in Path("cache").iterdir()}
    assert {len(path.name) for path in entries} == {32}
    density(3)
    assert entries == {path: path.stat().st_ino for path in Path("cache").iterdir()}


def test_a_miss_lists_the_devices(xyz):
    name = report("devices")["devices"][0]["name"]
    assert name in refusal("density", "scan.npy", "--device", "abacus")
    assert name in refusal("density", "scan.npy", env={"POINTCL_DEVICE": "abacus"})
    assert report("density", "scan.npy", "--device", 0, env={"POINTCL_DEVICE": "abacus"})["device"] == name


def test_without_a_driver_the_message_says_what_to_install(xyz):
    Path("vendors").mkdir()
    no_driver = {"OCL_ICD_VENDORS": str(Path("vendors").resolve())}
    assert "pocl-opencl-icd" in refusal("density", "scan.npy", env=no_driver)
    assert report("info", "scan.npy", env=no_driver)["points"] == 3000

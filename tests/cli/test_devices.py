import re
from pathlib import Path

from program import ROOT, refusal, report


def test_the_check_passes_and_runs_every_kernel():
    result = report("devices", "--check", env={"POINTCL_TUNING": "profile=1"})
    assert result["passed"]
    sources = "".join(path.read_text() for path in (ROOT / "kernels").rglob("*.cl"))
    kernels = set(re.findall(r"__kernel\s+void\s+(\w+)", sources))
    assert len(kernels) > 10
    assert kernels - result["seconds"].keys() == set()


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

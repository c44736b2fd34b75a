import re
import shutil
from pathlib import Path

from program import BUILD, ROOT, run

SYSTEM = {"libc", "libm", "libdl", "libpthread", "librt", "libresolv", "libstdc++", "libgcc_s"}


def test_the_bundle_needs_only_a_driver():
    run(BUILD, "bundle.tar.xz", program=ROOT / "scripts" / "bundle.sh")
    shutil.unpack_archive("bundle.tar.xz")
    bundle = Path("pointcl-bundle").rename("moved here").resolve()
    listing = run(*bundle.glob("bin/pointcl*"), program="ldd").stdout.decode()
    loaded = set(re.findall(r"(\S+)\.so\S* => (.+?) *(?:\(0x|$)", listing, re.MULTILINE))
    outside = {name for name, path in loaded if not path.startswith(str(bundle))}
    assert {"libc"} <= outside <= SYSTEM

    run("--only", "sort", "--repeats", 1, program=bundle / "measure.sh")
    table = Path("results.txt").read_text()
    assert re.search(r"^ok ", table, re.MULTILINE)
    assert re.search(r"radix sort of 1000000 pairs +[\d.]+ ms", table)

    run("--only", "sort", program=bundle / "measure.sh", env={"POINTCL_DEVICE": "abacus"}, status=1)
    assert "FAILED" in Path("results.txt").read_text()
    run(program=bundle / "bin" / "pointcl-test-core")

import sys

import pytest
from program import run


@pytest.mark.parametrize("modules", ["pointcl, ssl, sqlite3, torch", "torch, sqlite3, ssl, pointcl"])
def test_the_order_of_imports_does_not_matter_beside_condas_libraries(modules):
    run("simulate", "--points", 500, "-o", "scan.laz")
    use = "import sys; print(len(pointcl.density(pointcl.read(sys.argv[1]))), int(torch.ones(3).sum()))"
    found = run("-c", f"import {modules}; {use}", "scan.laz", program=sys.executable)
    assert found.stdout.split() == [b"500", b"3"]

"""Devices, threads, signals and forks."""

import inspect
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pointcl
import pytest
from program import assert_density, report, run


def script(text):
    return ["-c", "import os, pointcl, numpy as np\nxyz = np.random.rand(999, 3)\n" + textwrap.dedent(text)]


def test_devices_are_the_programs_and_can_be_chosen(xyz):
    assert [device.name for device in pointcl.devices()] == [d["name"] for d in report("devices")["devices"]]
    context = pointcl.Context(0)
    assert_density(pointcl.density(xyz, device=context), xyz)
    assert context.device.name == pointcl.devices()[0].name
    assert context.timings["upload"] > 0 and context.peak_memory > xyz.size * 4
    with pytest.raises(pointcl.DeviceError, match="abacus"):
        pointcl.density(xyz, device="abacus")
    with pytest.raises(MemoryError, match="budget"):
        pointcl.density(xyz, device=pointcl.Context(memory_budget=1000))


def test_threads_share_an_index(xyz):
    index = pointcl.Index(xyz)
    with ThreadPoolExecutor(4) as pool:
        for k, found in zip(
            [5, 10] * 6, pool.map(lambda k: pointcl.density(index, k), [5, 10] * 6), strict=True
        ):
            assert_density(found, xyz, k)


def test_other_threads_run_during_a_call():
    """The read cannot end before this thread has written to the pipe."""
    waiting = """
        import threading
        os.mkfifo("pipe.csv")
        reader = threading.Thread(target=lambda: print(len(pointcl.read("pipe.csv"))))
        reader.start()
        open("pipe.csv", "w").write("1,2,3\\n" * 50000)
    """
    assert run(*script(waiting), program=sys.executable, timeout=120).stdout == b"50000\n"


@pytest.mark.parametrize(
    "endless",
    [
        "pointcl.density(many, method='brute')",
        "pointcl.survey.density('in.npy', 'out.ply', method='brute')",
    ],
)
def test_ctrl_c_ends_a_call_of_hours_and_the_next_works(endless):
    text = f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pointcl.density(xyz, method='brute')
        many = np.random.rand(5_000_000, 3)
        np.save('in.npy', many)
        try:
            threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
            {endless}
        except KeyboardInterrupt:
            print(len(pointcl.density(xyz)))
    """
    assert run(*script(text), program=sys.executable, timeout=300).stdout == b"999\n"
    assert not Path("out.ply").exists()


def test_use_after_a_fork_is_an_error_and_the_parent_goes_on():
    text = """
        import sys
        np.save("in.npy", xyz)
        if os.fork() == 0:
            print("before any use:", len(pointcl.density(xyz)))
            sys.exit()
        os.wait()
        context = pointcl.Context()
        index = pointcl.Index(xyz, device=context)
        if os.fork() == 0:
            for call in (
                lambda: pointcl.density(xyz),
                lambda: pointcl.knn(index),
                lambda: context.timings,
                pointcl.devices,
                lambda: pointcl.survey.density("in.npy"),
            ):
                try:
                    call()
                except pointcl.DeviceError as error:
                    print("spawn" in str(error))
            del index, context
            print("files:", len(pointcl.read("in.npy")))
            sys.exit()
        print(os.wait()[1], len(pointcl.density(index)))
    """
    lines = run(*script(text), program=sys.executable, timeout=300).stdout.decode().splitlines()
    assert lines == ["before any use: 999", *["True"] * 5, "files: 999", "0 999"]


def test_all_that_is_public_has_a_docstring():
    for module in (pointcl, pointcl.sparse, pointcl.survey):
        for name in module.__all__:
            lines = inspect.getdoc(getattr(module, name)).splitlines()
            assert any(line and not line.startswith(f"{name}(") for line in lines), name


@pytest.mark.parametrize("rows", [20_000, 2_000_000])
def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call(rows):
    text = f"""
        import threading, time
        pointcl.density(xyz, method='brute')
        many = np.random.rand({rows}, 3)
        def endless():
            while True: pointcl.density(many, method='brute')
        threading.Thread(target=endless, daemon=True).start()
        time.sleep(0.5)
    """
    assert run(*script(text), program=sys.executable, timeout=300).stderr == b""

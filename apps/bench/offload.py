"""Runs both ends of edge offloading on loopback, and compares its techniques. See docs/benchmarks.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parent / "pointcl"
SEED = 77  # No model was trained on it.
LINK_RATES = (10, 83, 276)
LINK_DELAY = 0.001
APPROACHES = {
    "baseline": ["--no-roi", "--no-slicing", "--no-tracking", "--no-adaptive"],
    "encoding and slicing": ["--no-tracking", "--no-adaptive"],
    "tracking alone": ["--no-roi", "--no-slicing", "--no-adaptive"],
    "everything": [],
}

Report = dict[str, Any]


def command(*words: object) -> list[str]:
    return [str(word) for word in (PROGRAM, *words)]


@contextmanager
def running(*words: object) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command(*words), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(model: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    with running("serve", model, "--port", 0, "--quiet") as server:
        address = server.stdout.readline().strip() if server.stdout else ""
        if not address:
            sys.exit("The server did not start")
        yield server, address


@contextmanager
def simulated_drive(frames: int) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        options = ("--scene", "street", "--frames", frames, "--seed", SEED, "--quiet")
        subprocess.run(command("simulate", *options, "-o", Path(folder, "frame.npy")), check=True)
        yield sorted(Path(folder).iterdir())


def back_and_forth(frames: Sequence[Path], count: int) -> list[Path]:
    cycle = [*frames, *frames[-2:0:-1]]
    return [cycle[index % len(cycle)] for index in range(count)]


def stream(frames: Sequence[Path], address: str, model: str, link_rate: int, *options: object) -> Report:
    link = ("--link-rate", link_rate, "--link-delay", LINK_DELAY)
    words = command("stream", *frames, "--server", address, "--truth", model, *link, *options, "--json")
    report: Report = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
    return report


def demo(arguments: argparse.Namespace) -> None:
    arguments.folder.mkdir(exist_ok=True)
    figures = {}
    with simulated_drive(80) as frames, serving("street") as (_, address):
        for name, options in [("baseline", APPROACHES["baseline"]), ("full", [])]:
            page = arguments.folder / f"offload-{name}.html"
            print(f"Streaming {len(frames)} frames over 10 Mbit/s into {page}", file=sys.stderr)
            report = stream(
                frames, address, "street", 10, *options, "-o", page, "-o", page.with_suffix(".jsonl")
            )
            figures[name] = {key: report[key] for key in ("mean_iou", "bytes", "latency_ms", "sent")}
    print(json.dumps(figures))


def table(arguments: argparse.Namespace) -> None:
    with ExitStack() as stack:
        if arguments.folder:
            frames = back_and_forth(sorted(arguments.folder.iterdir()), arguments.frames)
        else:
            frames = stack.enter_context(simulated_drive(arguments.frames))
        _, address = stack.enter_context(serving(arguments.model))
        columns = ["Mbit/s", "Approach", "Mean IoU", "Under 0.75", "Answers' IoU", "Latency, ms"]
        columns += ["Frames sent", "kB a frame sent", "MB in all", "Tracking, ms"]
        print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
        for rate in arguments.link_rate or LINK_RATES:
            for name, options in APPROACHES.items():
                r = stream(frames, address, arguments.model, rate, "--rate", arguments.rate, *options)
                print(
                    f"| {rate} | {name} | {r['mean_iou']:.3f} | {100 * r['misplaced']:.0f} % "
                    f"| {r['answer_iou']:.3f} | {r['latency_ms']:.1f} | {r['sent']} "
                    f"| {r['bytes'] / r['sent'] / 1e3:.1f} | {r['bytes'] / 1e6:.1f} "
                    f"| {r['tracking_ms']:.1f} |",
                    flush=True,
                )


def resident_mebibytes(process: subprocess.Popen[str]) -> float:
    if process.poll() is not None:
        sys.exit(f"A process ended early, with the status {process.returncode}")
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def soak(arguments: argparse.Namespace) -> None:
    with simulated_drive(400) as drive, serving("street") as (server, address), ExitStack() as stack:
        clients = []
        for number, options in enumerate(APPROACHES.values()):
            frames = back_and_forth(drive, 600 * arguments.minutes + 400 + 100 * number)[100 * number :]
            link = ("--link-rate", LINK_RATES[number % len(LINK_RATES)])
            clients.append(
                stack.enter_context(
                    running("stream", *frames, "--server", address, *link, *options, "--json")
                )
            )
        print("Resident MiB of the server, and of each client")
        for minute in range(1, arguments.minutes + 1):
            time.sleep(60)
            sizes = "".join(f"{resident_mebibytes(process):8.1f}" for process in (server, *clients))
            print(f"minute {minute:3}{sizes}", flush=True)
        for name, client in zip(APPROACHES, clients, strict=True):
            client.terminate()
            r = json.loads(client.communicate()[0])
            print(
                f"{name}: {r['frames']} frames, {r['answered']} answered in {r['latency_ms']:.0f} ms, "
                f"{r['stale']} stale"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("demo", help="the baseline and everything, on a short drive")
    mode.add_argument("folder", type=Path, help="for the replays")
    mode.set_defaults(run=demo)
    mode = modes.add_parser("table", help="each approach over each link")
    mode.add_argument(
        "folder", type=Path, nargs="?", help="frames, played back and forth; by default a simulated drive"
    )
    mode.add_argument("--model", default="street")
    mode.add_argument("--frames", type=int, default=600)
    mode.add_argument("--rate", type=float, default=10, help="frames a second")
    mode.add_argument("--link-rate", type=int, action="append", help="Mbit/s; may be repeated")
    mode.set_defaults(run=table)
    mode = modes.add_parser("soak", help="the memory of a server with four clients")
    mode.add_argument("--minutes", type=int, default=10)
    mode.set_defaults(run=soak)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()

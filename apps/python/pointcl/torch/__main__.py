"""The program pointcl-torch."""

import argparse
import dataclasses
import json
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import _core
from .._errors import ArgumentError, DataError, Error, FileError
from ._checkpoints import check_model_name, convert
from ._load import load
from ._training import DataOptions, Evaluation, evaluate, fit, has_held_out_shapes


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pointcl-torch", description="PyTorch checkpoints for pointcl")
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("convert", help="turn a .pth, .pt or .t7 checkpoint into a model file")
    command.set_defaults(run=_convert)
    command.add_argument("checkpoint")
    command.add_argument("output", help="a .safetensors file")
    command.add_argument("--key", help="the entry that holds the weights, if several do")
    command.add_argument("--settings", metavar="FILE", help="JSON for the model's metadata")
    command.add_argument("--json", action="store_true", help="print one JSON object")

    command = commands.add_parser("retrain", help="fine-tune a PointNet++ or DGCNN with EdgePC's shortcuts")
    command.set_defaults(run=_retrain)
    command.add_argument("model", help="a .safetensors file")
    command.add_argument("inputs", nargs="+", help="labelled scans, or a folder with a folder for each class")
    command.add_argument("-o", "--output", required=True, help="the new model, which keeps the shortcuts")
    command.add_argument("--test", nargs="+", default=[], help="held-out inputs; by default the test folders")
    command.add_argument("--approximate", default="edgepc", metavar="LIST", help="by default the paper's")
    command.add_argument("--compare", action="store_true", help="also fine-tune and score the exact network")
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.add_argument("-q", "--quiet", action="store_true", help="print no progress")
    options = command.add_argument_group("training", argument_default=argparse.SUPPRESS)
    options.add_argument("--epochs", type=int, help="by default 4")
    options.add_argument("--batch", type=int, help="blocks or shapes in a step; by default 4")
    options.add_argument("--learning-rate", type=float, help="the highest; by default 0.00005")
    options.add_argument("--rotation", choices=["none", "z", "any"], help="how inputs are turned at random")
    options.add_argument("--seed", type=int)
    options.add_argument(
        "--no-fine-tune",
        dest="fine_tune",
        action="store_false",
        help="also renew the batch norms, and use dropout",
    )
    options = command.add_argument_group("inputs, as for pointcl infer", argument_default=argparse.SUPPRESS)
    for flag in ("--labels", "--category", "--unit", "--axes"):
        options.add_argument(flag)
    for flag in ("--votes", "--max-passes"):
        options.add_argument(flag, type=_count)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) > 10**9:
        raise argparse.ArgumentTypeError(f"{text!r} is no count")
    return int(text)


def _read_settings(path: str) -> dict[str, Any]:
    try:
        settings = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise FileError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: this is not JSON: {error}") from error
    if not isinstance(settings, dict):
        raise DataError(f"{path}: the settings must be one JSON object")
    return settings


def _convert(arguments: argparse.Namespace) -> None:
    settings = _read_settings(arguments.settings) if arguments.settings else None
    model = convert(arguments.checkpoint, arguments.output, key=arguments.key, settings=settings)
    if arguments.json:
        facts = {"architecture": model.architecture, "task": model.task, "classes": model.classes}
        print(json.dumps({**facts, "outputs": [arguments.output]}))
    else:
        task = model.task.replace("_", " ")
        print(f"wrote {arguments.output}: {model.architecture} for {task}, {len(model.classes)} classes")


def _show_progress(epochs: float, loss: float) -> None:
    if epochs.is_integer() or sys.stderr.isatty():
        print(
            f"epoch {epochs:6.2f}   loss {loss:.4f}",
            end="\n" if epochs.is_integer() else "\r",
            file=sys.stderr,
        )


def _retrain(arguments: argparse.Namespace) -> None:
    given = vars(arguments)
    data = {name: given[name] for name in given.keys() & DataOptions.__optional_keys__}
    of_training = {"epochs", "batch", "learning_rate", "rotation", "seed", "fine_tune"}
    training = {name: given[name] for name in given.keys() & of_training}
    training["progress"] = None if arguments.quiet else _show_progress
    held_out = {os.path.realpath(path) for path in arguments.test}
    if os.path.realpath(arguments.output) in held_out | set(map(os.path.realpath, arguments.inputs)):
        raise ArgumentError(f"{arguments.output} is an input, so the model needs another name")
    divided = list(filter(has_held_out_shapes, arguments.inputs))
    inputs = [path for path in arguments.inputs if path in divided or os.path.realpath(path) not in held_out]
    test = arguments.test or divided
    if arguments.compare and not test:
        raise ArgumentError("--compare needs held-out inputs: name them with --test")
    network = load(arguments.model).approximate(arguments.approximate)
    control = load(arguments.model).approximate("exact") if arguments.compare else None
    check_model_name(arguments.output)
    _core.check_writable(arguments.output)

    scores: dict[str, Evaluation] = {}
    if test:
        scores["exact"] = evaluate(network.model(), test, approximate="exact", **data)
        scores["approximate"] = evaluate(network.model(), test, **data)
    losses = fit(network, inputs, **training, **data)
    network.save(arguments.output)
    if test:
        scores["approximate_retrained"] = evaluate(network.model(), test, **data)
    if control:
        fit(control, inputs, **training, **data)
        scores["exact_retrained"] = evaluate(control.model(), test, **data)

    if arguments.json:
        rows = {name: dataclasses.asdict(score) for name, score in scores.items()}
        print(json.dumps({"scores": rows, "losses": losses, "outputs": [arguments.output]}))
        return
    for name, score in scores.items():
        speed = f"{score.seconds:8.2f} s {scores['exact'].seconds / score.seconds:5.2f}x"
        print(f"{name.replace('_', ', '):<24}{100 * score.accuracy:5.1f} % of {score.scored:,}{speed}")
    print(f"wrote {arguments.output}")


def main(words: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(words)
    warnings.showwarning = lambda message, *_: print(f"pointcl-torch: warning: {message}", file=sys.stderr)
    try:
        arguments.run(arguments)
    except Error as error:
        print(f"pointcl-torch: {error}", file=sys.stderr)
        return 2 if isinstance(error, ArgumentError) else 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())

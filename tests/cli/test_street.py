"""The street model, on a drive that it was not trained on."""

import laspy
import numpy as np
from program import ROOT, report, run


def test_it_finds_the_cars_and_people_of_a_drive():
    run("simulate", "--scene", "street", "--frames", 3, "--rate", 0.1, "--seed", 2, "-o", "f.laz")
    truth, predicted = [], []
    for path in ("f_000000.laz", "f_000001.laz", "f_000002.laz"):
        found = report("infer", ROOT / "models" / "street.safetensors", path, "-o", "codes.npy")
        assert [row["name"] for row in found["classes"]] == ["background", "car", "person"]
        truth.append(laspy.read(path).classification)
        predicted.append(np.load("codes.npy"))
    for code, least in ((65, 0.9), (66, 0.7)):
        has, got = np.concatenate(truth) == code, np.concatenate(predicted) == code
        assert (has & got).sum() / (has | got).sum() > least

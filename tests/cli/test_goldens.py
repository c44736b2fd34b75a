"""`pointcl infer --raw` against the outputs of the networks' authors' own code."""

import numpy as np
import pytest
from checkpoints import SEEDED_NETWORKS, TYPES, save_safetensors, seeded_tensors
from program import DATA, needs_data, run

pytestmark = needs_data
SEEDED = DATA / "models" / "seeded"
TRAINED = DATA / "models" / "dgcnn_s3dis"


def infer_raw(model, points, expected, *options):
    run("infer", model, points, "--raw", *options, "-o", "out.npy")
    found, wanted = np.load("out.npy"), np.load(expected)
    assert (found.shape, found.dtype) == (wanted.shape, np.float32)
    assert np.isfinite(found).all()
    return np.atleast_2d(found, wanted)


def row_errors(found, wanted):
    return np.abs(found - wanted).max(axis=1) / np.abs(wanted).max()


@pytest.mark.parametrize("name", SEEDED_NETWORKS)
def test_a_seeded_network_gives_upstreams_output(name):
    model = save_safetensors("model.safetensors", seeded_tensors(SEEDED / f"{name}.json"))
    options = ["--category", 4] if "part" in name else []
    found, wanted = infer_raw(model, SEEDED / f"{name}_input.npy", SEEDED / f"{name}_output.npy", *options)
    tolerance = 3e-3 if name.startswith("dgcnn") else 1e-3
    assert (row_errors(found, wanted) <= tolerance).mean() >= 0.99


@pytest.mark.parametrize("block", ["office_1_block2", "office_1_block16"])
def test_the_trained_dgcnn_gives_upstreams_logits(block):
    found, wanted = infer_raw(
        TRAINED / "model_6.safetensors", TRAINED / f"{block}_input.npy", TRAINED / f"{block}_logits.npy"
    )
    # Upstream's float32 distances break near-ties in their own way, and the global maximum carries that
    # to every row: a float64 run is 3.3e-3 from upstream on block 16.
    assert np.median(row_errors(found, wanted)) <= 5e-3
    assert (found.argmax(axis=1) == wanted.argmax(axis=1)).mean() >= 0.995


@pytest.mark.parametrize("kind", ["F16", "BF16", "F64"])
def test_weights_of_another_type_give_the_same_as_their_float32_values(kind):
    stored, widened = {}, {}
    for name, values in seeded_tensors(SEEDED / "dgcnn_cls.json").items():
        if kind == "BF16":
            bits = values.astype("<f4").view("<u4") >> 16
            stored[name], widened[name] = bits.astype("<u2"), (bits << 16).view("<f4")
        else:
            stored[name] = values.astype(TYPES[kind])
            widened[name] = stored[name].astype("<f4")
    points = SEEDED / "dgcnn_cls_input.npy"
    run("infer", save_safetensors("widened.safetensors", widened), points, "--raw", "-o", "widened.npy")
    assert np.array_equal(*infer_raw(save_safetensors("stored.safetensors", stored), points, "widened.npy"))

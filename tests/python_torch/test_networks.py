import copy

import numpy as np
import pointcl
import pytest
import torch
from checkpoints import SEEDED_NETWORKS, load_safetensors, save_safetensors, seeded_tensors
from pointcl.torch import DGCNN, Level, PointNet2, Scale, load
from program import DATA, needs_data, run

LEVELS = [Level(60, [Scale(0.2, 8, (8, 12)), Scale(0.4, 16, (8,))]), Level(12, [Scale(0.6, 8, (16,))])]
STAGES = {"stages": [(8, 8), (12,), (8,)], "pooled": 20, "head": (16, 10), "k": 6}
NETWORKS = {
    "pointnet2 classifier": lambda: PointNet2(5, 6, levels=LEVELS, pooled=(16, 24), head=(12,)),
    "pointnet2 parts": lambda: PointNet2(
        5, levels=LEVELS, pooled=(24,), propagation=[(12,), (8, 8), (16,)], head=(), categories=3
    ),
    "pointnet2 scenes": lambda: PointNet2(
        5, 9, levels=LEVELS, pooled=(), propagation=[(12,), (8,)], head=(8,)
    ),
    "dgcnn classifier": lambda: DGCNN(5, **STAGES),
    "dgcnn parts": lambda: DGCNN(
        5, categories=3, category_width=4, transform=((8, 12), 16, (8, 6)), **STAGES
    ),
    "dgcnn scenes": lambda: DGCNN(list("abcde"), 9, segments=True, graph_channel=6, **STAGES),
}
OWN_LISTS = {"pointnet2": "1:window=40+shifted,2:sample", "dgcnn": "2:window=12+shifted,3:reuse"}


def agreement(found, wanted, tolerance):
    """The share of rows that agree. A near tie between neighbours may fall the other way in a few."""
    assert found.shape == wanted.shape
    return (np.abs(found - wanted).max(axis=-1) <= tolerance * np.abs(wanted).max()).mean()


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("approximate", ["exact", "edgepc", "own"])
def test_a_network_learns_and_the_program_gives_its_outputs(name, approximate):
    torch.manual_seed(1)
    network = NETWORKS[name]().approximate(
        OWN_LISTS[name.split()[0]] if approximate == "own" else approximate
    )
    points = torch.rand(4, 200, network.channels)
    category = torch.tensor(2) if network.categories else None
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    losses = []
    for _ in range(12):
        scores = network(points, torch.arange(4) % 3 if category else None).flatten(end_dim=-2)
        truth = torch.arange(4) if len(scores) == 4 else (points[..., 2] * 5).long().ravel()
        optimiser.zero_grad()
        losses.append(torch.nn.functional.cross_entropy(scores, truth))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < 0.95 * losses[0]
    assert all(weight.grad.abs().max() > 0 for key, weight in network.named_parameters() if "weight" in key)

    wanted = network.eval()(points, category).detach().numpy()
    network.save("model.safetensors")
    np.save("in.npy", points)
    run(
        "infer",
        "model.safetensors",
        "in.npy",
        "--raw",
        *(["--category", 2] if category else []),
        "-o",
        "out.npy",
    )
    assert agreement(np.load("out.npy"), wanted, 1e-4) >= 0.99
    for again in (load("model.safetensors"), copy.deepcopy(network)):
        assert np.array_equal(again(points, category).detach(), wanted)


def test_a_multi_scale_level_with_one_scale_keeps_its_meaning():
    torch.manual_seed(2)
    PointNet2(4, 6, levels=LEVELS[1:], pooled=(8,), head=()).save("plain.safetensors")
    tensors = {
        name.replace("sa1.mlp_convs", "sa1.conv_blocks.0").replace("sa1.mlp_bns", "sa1.bn_blocks.0"): values
        for name, values in load_safetensors("plain.safetensors").items()
    }
    path = save_safetensors("multi.safetensors", tensors, levels=[{"centres": 12, "radius": 0.6, "k": 8}])
    points = torch.rand(2, 100, 6)
    wanted = pointcl.Network(pointcl.Model(path))(points)
    assert agreement(load(path)(points).detach().numpy(), wanted, 1e-5) == 1


def test_bad_input_is_refused():
    network = NETWORKS["dgcnn parts"]()
    for points, category, cause in [
        (torch.rand(2, 3, 50), 0, r"\(B, N, 3\)"),
        (torch.full((2, 50, 3), torch.nan), 0, "finite"),
        (torch.rand(2, 50, 3), None, "category"),
    ]:
        with pytest.raises(ValueError, match=cause):
            network(points, category)
    with pytest.raises(ValueError, match="does not sample"):
        network.approximate("1:sample")


@needs_data
@pytest.mark.parametrize("name", SEEDED_NETWORKS)
def test_a_seeded_network_gives_its_authors_output(name):
    stem = DATA / "models" / "seeded" / name
    network = load(save_safetensors("model.safetensors", seeded_tensors(f"{stem}.json")))
    with torch.no_grad():
        found = network(
            torch.tensor(np.load(f"{stem}_input.npy"))[None].float(), 4 if "part" in name else None
        )
    assert agreement(found[0].numpy(), np.load(f"{stem}_output.npy"), 3e-3) >= 0.99


@needs_data
def test_the_trained_dgcnn_gives_its_authors_labels():
    folder = DATA / "models" / "dgcnn_s3dis"
    with torch.no_grad():
        found = load(folder / "model_6.safetensors")(
            torch.tensor(np.load(folder / "office_1_block2_input.npy"))[None]
        )
    assert (
        found[0].argmax(1).numpy() == np.load(folder / "office_1_block2_logits.npy").argmax(1)
    ).mean() >= 0.995

import numpy as np
import pytest
import torch
from pointcl.sparse import RuleBook, Sites
from pointcl.torch import SparseConv, export, sparse_conv, sparse_max_pool
from program import run
from torch.nn import functional
from torch.testing import assert_close


@pytest.fixture
def coordinates():
    torch.manual_seed(3)
    return (torch.rand(9, 9, 9) < 0.2).nonzero()


def as_dense(coordinates, features, fill):
    return (
        torch.full((9, 9, 9, features.shape[1]), fill)
        .index_put(tuple(coordinates.T), features)
        .permute(3, 0, 1, 2)
    )


def assert_same_values_and_gradients(found, dense, rules, inputs):
    wanted = dense.permute(1, 2, 3, 0)[tuple(torch.tensor(rules.output.coordinates).T)]
    above = torch.randn_like(found)
    assert_close(found, wanted, atol=1e-4, rtol=1e-4)
    assert_close(*(torch.autograd.grad(out, inputs, above) for out in (found, wanted)), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("stride", "output"), [(1, "submanifold"), (2, "reached")])
def test_a_convolution_equals_conv3d(coordinates, stride, output):
    inputs = [torch.randn(*shape, requires_grad=True) for shape in ((len(coordinates), 4), (27, 4, 5), (5,))]
    features, weight, bias = inputs
    rules = RuleBook(Sites(coordinates, size=9), 3, stride=stride, padding=1, sites=output)
    kernel = weight.permute(2, 1, 0).reshape(5, 4, 3, 3, 3)
    dense = functional.conv3d(as_dense(coordinates, features, 0.0), kernel, bias, stride, 1)
    assert_same_values_and_gradients(sparse_conv(rules, *inputs), dense, rules, inputs)


def test_pooling_equals_max_pool3d(coordinates):
    features = torch.randn(len(coordinates), 4, requires_grad=True)
    rules = RuleBook(Sites(coordinates, size=9), 3, stride=2)
    dense = functional.max_pool3d(as_dense(coordinates, features, -torch.inf), 3, 2)
    assert_same_values_and_gradients(sparse_max_pool(rules, features), dense, rules, [features])


class UNet(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.norm = SparseConv(2, 8, bias=False), torch.nn.BatchNorm1d(8)
        self.down, self.up, self.head = SparseConv(8, 8), SparseConv(8, 8), torch.nn.Linear(16, 2)

    def forward(self, sites, features):
        fine = self.norm(self.first(RuleBook(sites, sites="submanifold"), features)).relu()
        strided = RuleBook(sites, stride=2, padding=1)
        return self.head(torch.cat([fine, self.up(strided.inverse(), self.down(strided, fine).relu())], 1))


def test_a_trained_sparse_network_runs_in_the_program(coordinates):
    network, sites, features = UNet(), Sites(coordinates), torch.randn(len(coordinates), 2)
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(40):
        optimiser.zero_grad()
        loss = functional.cross_entropy(network(sites, features), (features[:, 0] > 0).long())
        loss.backward()
        optimiser.step()
    assert loss < 0.1

    layers = [
        {"type": "submanifold", "name": "first", "norm": "norm", "relu": True},
        {"type": "convolution", "name": "down", "stride": 2, "padding": 1, "relu": True},
        {"type": "inverse", "name": "up"},
        {"type": "join", "from": ["first", "up"]},
        {"type": "linear", "name": "head"},
    ]
    export(
        network,
        "model.safetensors",
        {"sparse": {"layout": "pointcl", "input": {"channels": 2}, "layers": layers}},
    )
    np.save("in.npy", torch.cat([coordinates, features], 1))
    run("infer", "model.safetensors", "in.npy", "--raw", "-o", "out.npy")
    assert_close(torch.tensor(np.load("out.npy")), network.eval()(sites, features), atol=1e-4, rtol=1e-4)

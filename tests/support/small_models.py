"""Networks whose output is a known function of their input, so that a test can tell what they were fed."""

import numpy as np
from checkpoints import save_safetensors, seeded_tensor
from scipy.special import softmax

CLASSES = ["floor", "wall", "chair", "</script>"]
POINTS = 256
LIFT = 8  # Keeps every value clear of the activations.


def block(name, weight, bias=0):
    """A linear layer, and a batch norm that only adds the bias."""
    ones = np.ones(len(weight))
    norm = {"weight": ones, "bias": bias * ones, "running_mean": 0 * ones, "running_var": ones - 1e-5}
    return {f"{name}.0.weight": weight} | {f"{name}.1.{key}": value for key, value in norm.items()}


class Probe:
    """A DGCNN whose logits are linear in a point's own channels, or in their mean over a shape."""

    def __init__(self, task="scene", channels=("position", "colour", "room_position"), **preprocessing):
        width = 3 * len(channels)
        self.weights = np.random.default_rng(5).normal(size=(len(CLASSES), width))
        self.weights -= self.weights.mean(axis=1, keepdims=True)  # so the lift cancels
        own, nothing = np.eye(width), np.zeros((width, width))
        settings = {"k": 4, "classes": CLASSES}
        tensors = block("conv1", np.hstack([nothing, own])[..., None, None], LIFT)
        tensors |= block("conv2", own[..., None])
        after_pooled = np.hstack([0 * self.weights, self.weights])
        if task == "scene":
            tensors["conv3.weight"] = after_pooled[..., None]
        elif task == "class":
            tensors |= {"linear1.weight": after_pooled, "linear1.bias": np.zeros(len(CLASSES))}
        else:  # The second category adds 1 to the first channel.
            tensors |= block("conv3", np.array([[[0.0], [1.0]]]))
            tensors |= block("conv4", np.hstack([nothing, own[:, :1], own])[..., None])
            tensors["conv5.weight"] = self.weights[..., None]
            settings["categories"] = [{"name": "room", "parts": [0, 1]}, {"name": "Seat", "parts": [1, 2, 3]}]
        preprocessing = {"points": POINTS, "channels": channels} | preprocessing
        self.path = save_safetensors("probe.safetensors", tensors, preprocessing=preprocessing, **settings)

    def probabilities(self, *channels, among=(0, 1, 2, 3)):
        return softmax(np.hstack(channels) @ self.weights[list(among)].T, axis=-1)


def small_pointnet2():
    """A semantic segmenter of one level, with seeded weights."""
    shapes = {"conv1.weight": (4, 16, 1), "conv1.bias": (4,)}
    for module, weight in (("sa1", (16, 12, 1, 1)), ("fp1", (16, 16, 1))):
        shapes |= {f"{module}.mlp_convs.0.weight": weight, f"{module}.mlp_convs.0.bias": (16,)}
        shapes |= {
            f"{module}.mlp_bns.0.{key}": (16,) for key in ("weight", "bias", "running_mean", "running_var")
        }
    tensors = {name: seeded_tensor(name, shape) for name, shape in shapes.items()}
    levels = [{"centres": 32, "radius": 0.4, "k": 16}]
    return save_safetensors("pointnet2.safetensors", tensors, levels=levels, preprocessing={"points": POINTS})

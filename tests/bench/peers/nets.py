"""A model file's networks in PyTorch. As a script, it writes them into a folder as model.onnx and model.json."""

import json
import sys
import warnings
from pathlib import Path

import torch
from safetensors import safe_open
from torch import nn


class FoldBands(nn.Module):
    def forward(self, x):
        return x.permute(0, 3, 1, 2).flatten(1, 2).unsqueeze(3)


class MeanAndMax(nn.Module):
    def forward(self, x):
        return torch.cat([x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)], 1)


def header_of(path):
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["handwave"])["header"]


def network(layers, shape, outputs, learning):
    """It takes [clips, channels, frames, bands]. While learning it pads with zeros, which PyTorch does fastest."""
    net = nn.Sequential()
    for layer in [*layers, {"dense": outputs}]:
        ((kind, settings),) = layer.items() if isinstance(layer, dict) else [(layer, None)]
        with torch.no_grad():
            so_far = net.eval()(torch.zeros(1, shape[2], *shape[:2])).shape[1:]
        if kind == "conv":
            padding = [(size - 1) // 2 * settings["padded"] for size in settings["kernel"]]
            mode = "replicate" if settings["padded"] and not learning else "zeros"
            sizes = so_far[0], settings["channels"], settings["kernel"], settings["stride"], padding
            net.append(nn.Conv2d(*sizes, padding_mode=mode, bias=not learning))
            net.extend([nn.BatchNorm2d(settings["channels"])] * learning + [nn.ReLU(inplace=True)])
        elif kind == "max-pool":
            net.append(nn.MaxPool2d(settings["size"], ceil_mode=settings["round_up"]))
        elif kind == "mean-pool":
            net.append(nn.AvgPool2d(settings["size"]))
        elif kind == "dense":
            dense = nn.Linear(so_far.numel(), settings)
            dense.channels = so_far[0]
            net.extend([nn.Flatten(), dense, nn.ReLU()])
        elif kind == "dropout":
            net.append(nn.Dropout(settings))
        else:
            net.append({"fold-bands": FoldBands, "mean-and-max": MeanAndMax}[kind]())
    return net[:-1].train(learning)


class Members(nn.Module):
    """All networks in one graph, so that the peer is called once."""

    def __init__(self, nets):
        super().__init__()
        self.nets = nn.ModuleList(nets)

    def forward(self, inputs):
        return torch.cat([net(inputs[at : at + 1]).softmax(1) for at, net in enumerate(self.nets)])


def export(path, folder):
    header, nets, plain = header_of(path), [], []
    recipe, outputs = header["recipe"], len(header["labels"])
    front = recipe["front"]
    if "bins" in front:
        shape = [(int(front["span_secs"] * 44100) - front["window"]) // front["hop"] + 1, front["bins"], 1]
    else:
        shape = [front["frames"], front["bands"], 1]
    with safe_open(path, "pt") as file:
        for number, member in enumerate(recipe["members"]):
            nets.append(network(member["layers"], shape, outputs, learning=False))
            for index, layer in enumerate(it for it in nets[-1] if hasattr(it, "weight")):
                weight, scale, bias = (file.get_tensor(f"{number}.{index}.{it}") for it in ["weight", "scale", "bias"])
                plain += [(weight * scale).flatten().tolist(), bias.tolist()]
                # Handwave has the channels last.
                channels = getattr(layer, "in_channels", None) or layer.channels
                by_channel = (weight * scale).reshape(-1, channels, len(bias)).permute(2, 1, 0)
                layer.weight.data, layer.bias.data = by_channel.reshape(layer.weight.shape), bias
    inputs = torch.zeros(len(nets), 1, *shape[:2])
    names = {"input_names": ["inputs"], "output_names": ["shares"]}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(Members(nets).eval(), (inputs,), folder / "model.onnx", dynamo=False, **names)
    facts = {"recipe": recipe, "shape": shape, "outputs": outputs, "weights": plain}
    (folder / "model.json").write_text(json.dumps(facts))


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
    print("{}")

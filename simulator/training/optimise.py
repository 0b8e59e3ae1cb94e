"""What the networks' training has in common: a layer, the loop, and the export."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

Losses = dict[str, Tensor]

_WARM_UP, _COOL_DOWN = 0.02, 0.6  # shares of the steps
_REPORTS = 40
_MOMENTUM = 0.95
_KERNEL_DECAY = 0.05
_KERNEL_RMS = 0.08  # about where that decay holds a kernel


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    """With a stride, the kernel is even, so that a cell's middle is the middle of its pixels."""
    layer = nn.Conv2d(inputs, outputs, 3 if stride == 1 else 4, stride, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def optimise(net: nn.Module, losses: Callable[[], Losses], steps: int, rate: float) -> None:
    """Muon for the inner kernels, which here needs fewer steps than Adam, and Adam for the rest."""
    net.to(memory_format=torch.channels_last).train()
    kernels = [weight for weight in net.parameters() if weight.ndim == 4 and weight.shape[2] > 1]
    rest = [weight for weight in net.parameters() if all(weight is not kernel for kernel in kernels)]
    adam = torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=0.01)
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    recent: dict[str, float] = {}
    for step in range(1, steps + 1):
        parts = losses()
        net.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        adam.param_groups[0]["lr"] = rate * min(step / steps / _WARM_UP, 1, (1.01 - step / steps) / _COOL_DOWN)
        adam.step()
        for kernel, momentum in zip(kernels, momenta, strict=True):
            _muon_step(kernel.data, kernel.grad, momentum, adam.param_groups[0]["lr"])
        recent = {name: 0.98 * recent.get(name, part.item()) + 0.02 * part.item() for name, part in parts.items()}
        if step % max(steps // _REPORTS, 1) == 0:
            told = " ".join(f"{name} {value:.3f}" for name, value in recent.items())
            print(f"step {step}/{steps}, {time.process_time():.0f} s: {told}", file=sys.stderr, flush=True)
    net.eval()


def half_precision() -> torch.autocast:
    """Half as fast again where the processor has bfloat16, and far slower where it has not."""
    return torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported())


def export(net: nn.Module, path: Path, *, any_size: bool = True, **inputs: Tensor) -> None:
    """The older exporter writes plain layers that OpenCV 4 can read.

    The network takes one picture of `any_size`, or else any number of one size.
    """
    free = {2: "rows", 3: "columns"} if any_size else {0: "count"}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            net.eval().to(memory_format=torch.contiguous_format),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes={name: {axis: f"{name} {what}" for axis, what in free.items()} for name in inputs},
            opset_version=13,
            dynamo=False,
        )


def resume(net: nn.Module, path: Path, *inputs: Tensor) -> None:
    """Takes up an exported network. Export folds each normalisation into its kernel, so a batch parts them again."""
    graph = onnx.load(path).graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    layers = {node.name.split("/")[-2]: node.input[1:] for node in graph.node if node.op_type in ("Conv", "Gemm")}

    def unfold(norm: nn.BatchNorm2d, given: tuple[Tensor], *, gain: Tensor, bias: Tensor) -> None:
        spread, mean = torch.std_mean(given[0].detach(), (0, 2, 3), correction=0)
        norm.weight.data[:], norm.bias.data[:] = gain * (spread**2 + norm.eps).sqrt(), bias + gain * mean

    hooks = []
    for name, (kernel, bias) in ((name, map(stored.__getitem__, own)) for name, own in layers.items()):
        layer = net.get_submodule(name)
        if layer.bias is None:
            gain = kernel.square().mean((1, 2, 3)).sqrt() / _KERNEL_RMS + 1e-6
            norm, kernel = net.get_submodule(name[:-1] + "1"), kernel / gain[:, None, None, None]
            hooks.append(norm.register_forward_pre_hook(partial(unfold, gain=gain, bias=bias)))
        else:
            layer.bias.data[:] = bias
        layer.weight.data[:] = kernel
    net.train()(*inputs)
    for hook in hooks:
        hook.remove()


def blend(path: Path, earlier: onnx.ModelProto, share: float) -> None:
    """Takes a resumed network this share of the way back, which keeps what either end did well on real pictures."""
    model = onnx.load(path)
    now, then = ({each.name: each for each in one.graph.initializer} for one in (model, earlier))
    layers = ([node.input[1:] for node in one.graph.node if node.op_type == "Conv"] for one in (model, earlier))
    for names in zip(*layers, strict=True):
        for new, old in zip(*names, strict=True):
            first, second = onnx.numpy_helper.to_array(now[new]), onnx.numpy_helper.to_array(then[old])
            now[new].CopyFrom(onnx.numpy_helper.from_array(first + share * (second - first), new))
    onnx.save(model, path)


def _muon_step(kernel: Tensor, slope: Tensor, momentum: Tensor, rate: float) -> None:
    """As `torch.optim.Muon`, which insists on bfloat16, and so takes as long as the network on most processors."""
    momentum.lerp_(slope, 1 - _MOMENTUM)
    step = slope.lerp(momentum, _MOMENTUM).flatten(1)
    step /= step.norm() + 1e-7
    for _ in range(5):  # Newton-Schulz steps towards the nearest orthogonal matrix
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    kernel.mul_(1 - rate * _KERNEL_DECAY).sub_(step.view(kernel.shape), alpha=0.2 * rate * max(step.shape) ** 0.5)

"""The training loop and the export to ONNX that both models share."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from captions.video.picture import Image

log = logging.getLogger(__name__)


def fit(model: nn.Module, losses: Callable[[], Iterator[Tensor]], steps: int, rate: float) -> None:
    """Take `steps` steps, each on the next loss. `losses` is called again for each pass over the data."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.08, final_div_factor=100)
    history: list[float] = []
    model.train()
    while len(history) < steps:
        for _, loss in zip(range(steps - len(history)), losses(), strict=False):
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 2)
            optimiser.step()
            schedule.step()
            history.append(loss.item())
            if len(history) % 500 == 0:
                log.info("step %d of %d, loss %.4f", len(history), steps, np.mean(history[-500:]))
    model.eval()


def export(model: nn.Module, inputs: dict[str, Tensor], free: list[int], outputs: list[str], path: Path) -> None:
    """Write the model with the `free` axes of its inputs left open, and its weights stored in half precision."""
    axes = {name: {axis: f"axis{axis}" for axis in free} for name in inputs}
    arguments = tuple(inputs.values())
    torch.onnx.export(
        model, arguments, path, input_names=list(inputs), output_names=outputs, dynamic_axes=axes, dynamo=False
    )
    saved = onnx.load(path)
    for weight in saved.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) > 4096:
            name, halves = weight.name, onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(halves, f"{name}.half"))
            saved.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(saved, path)


def quantise(path: Path, examples: Iterable[dict[str, Image]]) -> None:
    """Make the inner convolutions work on bytes. Weights get 7 bits, which cannot overflow on older processors."""
    feeds = iter(examples)
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(path.read_bytes(), options)  # Folds the weights back into single precision.
    first, *_, last = (node.name for node in onnx.load(path).graph.node if node.op_type == "Conv")
    settings = {"per_channel": True, "reduce_range": True, "activation_type": quantization.QuantType.QUInt8}
    quantization.quantize_static(path, path, reader, nodes_to_exclude=[first, last], **settings)

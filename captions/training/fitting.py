"""The training loop and the export to ONNX that our networks share."""

import io
import logging
from collections.abc import Iterator
from pathlib import Path
from random import Random

import onnx
import torch
from torch import Tensor, nn

from captions.training.quantising import OPSET, Feed, quantised, simplified

log = logging.getLogger(__name__)

WEIGHT_DECAY = 0.05
WARM_UP = 0.05  # Share of the steps in which the learning rate rises.
MAX_GRADIENT = 2  # Norm.
LOG_STEPS = 500


def prepare(rng: Random) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(rng.getrandbits(32))


def fit(model: nn.Module, losses: Iterator[Tensor], steps: int, rate: float) -> None:
    """Take `steps` steps, each on the next loss."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=WARM_UP, final_div_factor=100)
    recent = []
    model.train()
    for step, loss in zip(range(1, steps + 1), losses, strict=False):
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT)
        optimiser.step()
        schedule.step()
        recent.append(loss.detach())
        if step % LOG_STEPS == 0:
            log.info("step %d of %d, loss %.4f", step, steps, torch.stack(recent).mean())
            recent.clear()
    model.eval()


def export(model: nn.Module, examples: list[Feed], outputs: list[str], in_float: list[str], path: Path) -> None:
    """Write a network of one input, quantised but for the nodes whose names start with one of `in_float`."""
    [(name, example)], file = examples[0].items(), io.BytesIO()
    torch.onnx.export(
        model.cpu(),
        (torch.from_numpy(example),),
        file,
        input_names=[name],
        output_names=outputs,
        dynamic_axes={name: {2: "height", 3: "width"}},
        opset_version=OPSET,
        dynamo=False,
    )
    exported = simplified(onnx.load_from_string(file.getvalue()))
    kept = [node.name for node in exported.graph.node if node.name.startswith(tuple(in_float))]
    onnx.save(quantised(exported, examples, kept), path)

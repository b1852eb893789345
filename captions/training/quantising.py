"""Static quantisation of a convolutional network to 8 bits, in ONNX's QDQ form.

ONNX Runtime does the conversion. This module prepares the graph for it and chooses the range of each activation.
"""

from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime import quantization

from captions.video.pictures.picture import Image

Feed = dict[str, Image]

OPSET = 20  # The first with Gelu as one operator.
OPERATORS = ["Conv", "MatMul", "Relu", "Add", "Mul", "MaxPool", "Concat", "GlobalAveragePool"]  # Those done in bytes.
# These give each channel of their output from the same channel of their input, and keep its scale.
SCALE_KEEPING = ("Relu", "Add", "MaxPool", "GlobalAveragePool", "Resize")
EQUALISING = 0.5  # Power of a channel's range by which it is divided. At 1, the weights take all of the imbalance.
MIN_CHANNEL_RANGE = 0.05  # Share of the median range below which a channel is not magnified further.
RANGE_PERCENTILE = 90  # Of the examples' extremes. Rarer values are clipped, which leaves finer steps for the rest.
WEIGHT_STEPS = 64  # On each side of zero, with the library's `reduce_range`.
DAMPING = 0.05  # Share of the mean variance that is added to each, so that rounding does not fit the examples closely.
NEIGHBOUR_CORRELATION = 0.6  # Assumed between adjacent places of a map.
PLACES = 100  # Of each map of each example, about, from which its channels' covariance is estimated.
GELU_FLOOR = -4.0  # Gelu gives zero for any lower input, so no steps are spent on those.


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with its constants, biases and batch normalisations folded, and each Gelu as one node."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = f"{folder}/model.onnx"
        converted = onnx.version_converter.convert_version(model, OPSET)
        onnxruntime.InferenceSession(converted.SerializeToString(), options, ["CPUExecutionProvider"])
        model = onnx.load(options.optimized_model_filepath)
    for node in model.graph.node:
        if node.op_type == "ReduceMean":  # All are means over a whole map. Only this form of them can be quantised.
            node.CopyFrom(onnx.helper.make_node("GlobalAveragePool", node.input[:1], node.output, node.name))
    used = {name for node in model.graph.node for name in node.input}
    for tensor in [tensor for tensor in model.graph.initializer if tensor.name not in used]:
        model.graph.initializer.remove(tensor)
    return model


def _activations(model: onnx.ModelProto, names: list[str], examples: list[Feed]) -> Iterator[tuple[str, Image]]:
    """Each named tensor for each example, as channels by places."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options, ["CPUExecutionProvider"])
    for feed in examples:
        for name, tensor in zip(names, session.run(names, feed), strict=True):
            yield name, tensor.reshape(tensor.shape[1] if tensor.ndim == 4 else 1, -1)


def _rounded(weight: Image, covariance: Image) -> Image:
    """Each row on its 7-bit grid, rounded column by column. The later columns make up for each one's error.

    This is GPTQ (Frantar et al., 2022). `covariance` is that of the inputs which the columns multiply.
    """
    damped = covariance + np.eye(len(covariance)) * (DAMPING * covariance.diagonal().mean() + 1e-12)
    spread = np.linalg.cholesky(np.linalg.inv(damped)).T
    step = np.abs(weight).max(1, keepdims=True).clip(1e-12) / WEIGHT_STEPS
    levels = weight / step
    rounded, largest = levels.round(), np.abs(weight).argmax(1)
    for column in range(weight.shape[1]):
        free = largest != column  # A row's largest weight stays, since the library takes the row's step from it.
        rounded[free, column] = levels[free, column].round().clip(-WEIGHT_STEPS, WEIGHT_STEPS)
        error = (levels[:, column] - rounded[:, column]) / spread[column, column]
        levels[:, column:] -= np.outer(error, spread[column, column:])
    return rounded * step


def _round_weights(model: onnx.ModelProto, convolutions: list[onnx.NodeProto], examples: list[Feed]) -> None:
    """Round the weights, and move the mean of the error that this causes into the biases."""
    sampled = defaultdict(list)
    for name, values in _activations(model, sorted({node.input[0] for node in convolutions}), examples):
        sampled[name].append(values[:, :: max(1, values.shape[1] // PLACES) | 1].copy())
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in convolutions:
        inputs = np.hstack(sampled[node.input[0]])
        weight, *bias = (numpy_helper.to_array(stored[name]) for name in node.input[1:])
        rows, depthwise = weight.reshape(len(weight), -1), weight.shape[1] == 1
        if weight.shape[2:] == (1, 1):
            covariance = np.cov(inputs)
        else:
            covariance = np.kron(np.eye(1) if depthwise else np.cov(inputs), _kernel_correlation(*weight.shape[2:]))
        rounded = _rounded(rows, covariance).reshape(weight.shape)
        error = (rounded - weight).sum((2, 3))
        shift = error[:, 0] * inputs.mean(1) if depthwise else error @ inputs.mean(1)
        for name, values in zip(node.input[1:], (rounded, *(b - shift for b in bias)), strict=True):
            stored[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))


def _kernel_correlation(height: int, width: int) -> Image:
    """The assumed correlation between the places of a kernel, which falls with their distance."""
    places = np.indices((height, width)).reshape(2, -1)
    return NEIGHBOUR_CORRELATION ** np.abs(places[:, None] - places[:, :, None]).sum(0)


def _extremes(model: onnx.ModelProto, names: list[str], examples: list[Feed]) -> dict[str, Image]:
    """For each tensor, an array of examples by (least, greatest) by channels. Only a map has several channels."""
    extremes = defaultdict(list)
    for name, channels in _activations(model, names, examples):
        extremes[name].append((channels.min(1), channels.max(1)))
    return {name: np.array(values) for name, values in extremes.items()}


def _scale_groups(graph: onnx.GraphProto) -> list[list[str]]:
    """Sets of tensors whose channels can be scaled together, because only convolutions write and read the set."""
    group_of: dict[str, set[str]] = {}
    fixed = {value.name for value in (*graph.input, *graph.output)}
    for node in graph.node:
        if node.op_type in (*SCALE_KEEPING, "Mul"):
            # The second input of a Mul is a gate, and that of a Resize its size.
            tied = {*node.output, *(node.input if node.op_type == "Add" else node.input[:1])}
            group = tied.union(*(group_of.get(name, ()) for name in tied))
            group_of.update(dict.fromkeys(group, group))
        elif node.op_type == "Conv":
            group_of[node.output[0]] = {node.output[0]}
        else:
            fixed.update(node.input, node.output)
    return [list(group) for group in sorted({tuple(sorted(g)) for g in group_of.values() if not g & fixed})]


def equalise(model: onnx.ModelProto, examples: list[Feed]) -> None:
    """Bring the channels of each activation closer in range, without changing what the model computes.

    All channels share one 8-bit scale, so a weak one would get very few steps (Nagel et al., Data-Free Quantization
    Through Weight Equalization and Bias Correction, 2019).
    """
    groups = _scale_groups(model.graph)
    extremes = _extremes(model, [name for group in groups for name in group], examples)
    gains: dict[str, Image] = {}
    for group in groups:
        ranges = np.max([np.abs(extremes[name]).max((0, 1)) for name in group], 0)
        ranges = np.maximum(ranges / max(np.median(ranges), ranges.mean() / 4), MIN_CHANNEL_RANGE)
        gains.update(dict.fromkeys(group, ranges**-EQUALISING))
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Conv":
            weight, *bias = (numpy_helper.to_array(stored[name]) for name in node.input[1:])
            before, after = (gains.get(name, np.ones(1)) for name in (node.input[0], node.output[0]))
            depthwise = weight.shape[1] == 1
            weight = weight * after.reshape(-1, 1, 1, 1) / before.reshape((-1, 1, 1, 1) if depthwise else (-1, 1, 1))
            for name, values in zip(node.input[1:], (weight, *(b * after for b in bias)), strict=True):
                stored[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))


def quantised(model: onnx.ModelProto, examples: list[Feed], in_float: list[str]) -> onnx.ModelProto:
    """The model with all its nodes working on bytes, but for those named `in_float`.

    Weights get 7 bits. With 8, sums of two products overflow on x86 processors without VNNI.
    """
    nodes = [node for node in model.graph.node if node.op_type in OPERATORS and node.name not in in_float]
    constants = {tensor.name for tensor in model.graph.initializer}
    names = sorted({name for node in nodes for name in (*node.input, *node.output)} - constants)
    floors = {node.input[0]: GELU_FLOOR for node in model.graph.node if node.op_type == "Gelu"}
    floors |= {node.input[0]: 0 for node in model.graph.node if node.op_type == "Relu"}
    ranges = {}
    for name, extremes in _extremes(model, names, examples).items():
        least = -np.percentile(-extremes[:, 0].min(1), RANGE_PERCENTILE)
        greatest = np.percentile(extremes[:, 1].max(1), RANGE_PERCENTILE)
        ranges[name] = [{"rmin": np.float32(max(least, floors.get(name, least))), "rmax": np.float32(greatest)}]
    _round_weights(model, [node for node in nodes if node.op_type == "Conv"], examples)
    first = iter(examples[:1])  # The library insists on calibrating, although every range is given.
    with TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            f"{folder}/model.onnx",
            SimpleNamespace(get_next=lambda: next(first, None)),
            op_types_to_quantize=OPERATORS,
            nodes_to_exclude=in_float,
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"TensorQuantOverrides": ranges, "OpTypesToExcludeOutputQuantization": ["MatMul"]},
        )
        return onnx.load(f"{folder}/model.onnx")

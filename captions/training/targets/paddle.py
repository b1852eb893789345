"""Quantises PP-OCRv6's detector and recogniser, whose originals come in the wheel of `rapidocr`."""

from importlib.resources import files
from random import Random

import onnx

from captions import models
from captions.detection.detector import TEXT_HEIGHT
from captions.training.data import texts
from captions.training.data.lines import crop, sprite
from captions.training.data.scenes import scene
from captions.training.quantising import Feed, equalise, quantised, simplified
from captions.video.pictures.picture import resized, with_contrast

LINES, SCENES = 150, 60  # For calibration.
LANGUAGES = ("zh", "en", "ko", "zh", "en", "ja")
FIRST_AFTER_BACKBONE = "Conv.35"  # Near half of the work is done by then.
CHARACTERS_NODE = "MatMul.12"  # From the recogniser's last features to its 18,710 characters.


def _original(name: str, *taps: str) -> onnx.ModelProto:
    model = onnx.load_from_string((files("rapidocr") / "models" / name).read_bytes())
    model.graph.output.extend(onnx.helper.make_tensor_value_info(tap, onnx.TensorProto.FLOAT, None) for tap in taps)
    return simplified(model)


def _gates(model: onnx.ModelProto) -> list[str]:
    """The nodes that compute each squeeze-and-excitation gate from a pooled map. They cost nothing in float."""
    pooled = {node.output[0] for node in model.graph.node if node.op_type == "GlobalAveragePool"}
    names = []
    for node in model.graph.node:
        if node.op_type in ("Conv", "Relu") and node.input[0] in pooled:
            pooled.add(node.output[0])
            names.append(node.name)
    return names


def _from(model: onnx.ModelProto, operator: str) -> list[str]:
    """The names of the first node with this operator, and of all that depend on it."""
    first = next(node for node in model.graph.node if node.op_type == operator)
    tensors, names = set(first.output), [first.name]
    for node in model.graph.node:
        if tensors.intersection(node.input):
            tensors.update(node.output)
            names.append(node.name)
    return names


def _detector_input(rng: Random) -> Feed:
    """A scene, scaled as the detector would get it for one of its lines."""
    picture, boxes = scene(rng)
    scale = min(1, TEXT_HEIGHT / rng.choice([box.height for box in boxes] or [2 * TEXT_HEIGHT]))
    width, height = (max(1, round(side * scale / 32)) * 32 for side in picture.shape[1::-1])
    return models.paddle_input(with_contrast(resized(picture, width, height)))


def _recogniser_input(rng: Random) -> Feed:
    line = sprite(rng, *texts.line(rng, rng.choice(LANGUAGES)))
    return models.paddle_input(with_contrast(crop(rng, line, models.LINE_HEIGHT)))


def build_detector(rng: Random) -> None:
    model, examples = _original("PP-OCRv6_det_small.onnx"), [_detector_input(rng) for _ in range(SCENES)]
    equalise(model, examples)
    onnx.save(quantised(model, examples, _gates(model) + _from(model, "ConvTranspose")), models.DETECTOR)


def build_recogniser(rng: Random) -> None:
    """Writes the backbone and the rest. The classifier must then be trained again, as its features have changed."""
    model = _original("PP-OCRv6_rec_small.onnx", *models.TAP_NAMES)
    examples = [_recogniser_input(rng) for _ in range(LINES)]
    cut = next(node.input[0] for node in model.graph.node if node.name == FIRST_AFTER_BACKBONE)
    equalise(model, examples)
    attention = [name for name in _from(model, "AveragePool") if name != CHARACTERS_NODE]
    model = quantised(model, examples, _gates(model) + attention)
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [models.FEATURES if name == f"{cut}_QuantizeLinear_Output" else name for name in names]
    shape = [1, None, None, None]
    model.graph.value_info.append(onnx.helper.make_tensor_value_info(models.FEATURES, onnx.TensorProto.UINT8, shape))
    extractor = onnx.utils.Extractor(model)
    onnx.save(extractor.extract_model([model.graph.input[0].name], [models.FEATURES]), models.BACKBONE)
    rest = extractor.extract_model([models.FEATURES], [output.name for output in model.graph.output])
    rest.metadata_props.extend(model.metadata_props)  # The alphabet.
    onnx.save(rest, models.RECOGNISER)

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from captions.training.quantising import OPSET, equalise, quantised

CHANNELS = 16


@pytest.fixture
def examples():
    rng = np.random.default_rng(2)
    return [{"x": rng.uniform(0, 1, (1, CHANNELS, 8, 24)).astype(np.float32)} for _ in range(20)]


@pytest.fixture
def model():
    """A pointwise, a depthwise and a pointwise convolution, between which the channels differ 300-fold in range."""
    rng, gains = np.random.default_rng(1), np.geomspace(0.03, 10, CHANNELS)
    weights = {
        "first": rng.normal(size=(CHANNELS, CHANNELS, 1, 1)) * gains[:, None, None, None],
        "second": rng.normal(size=(CHANNELS, 1, 3, 3)),
        "third": rng.normal(size=(CHANNELS, CHANNELS, 1, 1)) / gains[:, None, None],
    }
    arrays = weights | {f"{name}.bias": np.zeros(CHANNELS) for name in weights}
    nodes = [
        helper.make_node("Conv", ["x", "first", "first.bias"], ["a"], "first"),
        helper.make_node("Relu", ["a"], ["b"], "relu"),
        helper.make_node("Conv", ["b", "second", "second.bias"], ["c"], "second", group=CHANNELS),
        helper.make_node("Conv", ["c", "third", "third.bias"], ["y"], "third"),
    ]
    x, y = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, CHANNELS, None, None])] for name in "xy")
    constants = [numpy_helper.from_array(values.astype(np.float32), name) for name, values in arrays.items()]
    graph = helper.make_graph(nodes, "test", x, y, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)


def run(model, feed):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)[0]


def test_equalising_changes_no_result(model, examples):
    before = run(model, examples[0])
    equalise(model, examples)
    np.testing.assert_allclose(run(model, examples[0]), before, atol=1e-3)


def test_equalising_makes_quantisation_more_exact(model, examples):
    exact, plain = run(model, examples[0]), onnx.load_from_string(model.SerializeToString())
    equalise(model, examples)
    errors = [(run(quantised(each, examples, []), examples[0]) - exact).std() for each in (plain, model)]
    assert errors[1] < errors[0] / 3


def test_two_products_of_a_weight_and_a_byte_fit_in_16_bits(model, examples):
    arrays = map(numpy_helper.to_array, quantised(model, examples, []).graph.initializer)
    largest = max(np.abs(values.astype(int)).max() for values in arrays if values.dtype == np.int8)
    assert 2 * 255 * largest < 2**15

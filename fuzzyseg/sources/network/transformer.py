"""The vision transformer as an ONNX graph, built from the weights and run by ONNX Runtime."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np

from fuzzyseg.kernels import core_count
from fuzzyseg.sources.network.weights import read_weights

PATCH = 14  # the side of a token, in pixels
LAYERS = (6, 9, 12)
_WIDTH, _HEADS, _TRAINED_GRID = 384, 6, 37

# The graph is written in ONNX's text syntax. `pixels` is (1, 3, H, W), and x0 is the sequence of
# tokens: the class token, then the patches row by row, each with its position's embedding added.
# Those are resized to the grid by two matrices, which is far quicker than resizing 384 planes.
_EMBEDDING = f"""
patches = Conv <strides = [{PATCH}, {PATCH}]> (pixels, patch_weight, patch_bias)
height = Shape <start = 2, end = 3> (patches)
width = Shape <start = 3> (patches)
down_shape = Concat <axis = 0> (height, trained_side)
across_shape = Concat <axis = 0> (trained_side, width)
down = Resize <mode = "cubic", cubic_coeff_a = -0.75> (identity, , , down_shape)
across = Resize <mode = "cubic", cubic_coeff_a = -0.75> (identity, , , across_shape)
widened = MatMul (positions, across)
places = MatMul (down, widened)
placed = Add (patches, places)
flat = Reshape (placed, flat_shape)
rows = Transpose <perm = [0, 2, 1]> (flat)
x0 = Concat <axis = 1> (class_token, rows)
"""
# Block {n} turns the tokens x{before} into x{n}: attention, then a two-layer perceptron.
_BLOCK = """
a{n} = LayerNormalization <epsilon = 1e-6> (x{before}, norm1_weight{n}, norm1_bias{n})
query{n} = MatMul (a{n}, query_weight{n})
key{n} = MatMul (a{n}, key_weight{n})
value{n} = MatMul (a{n}, value_weight{n})
b{n} = com.microsoft.MultiHeadAttention <num_heads = {heads}> (
    query{n}, key{n}, value{n}, attention_bias{n})
c{n} = MatMul (b{n}, mix_weight{n})
d{n} = Add (c{n}, mix_bias{n})
attended{n} = Add (x{before}, d{n})
e{n} = LayerNormalization <epsilon = 1e-6> (attended{n}, norm2_weight{n}, norm2_bias{n})
f{n} = MatMul (e{n}, widen_weight{n})
g{n} = com.microsoft.BiasGelu (f{n}, widen_bias{n})
h{n} = MatMul (g{n}, narrow_weight{n})
i{n} = Add (h{n}, narrow_bias{n})
x{n} = Add (attended{n}, i{n})
"""

_loading = threading.Lock()


def hidden_states(pixels: np.ndarray) -> np.ndarray:
    """float32 (3, h, w, 384): the patch tokens after each of `LAYERS`.

    `pixels` is standardised RGB, (14 h, 14 w, 3).
    """
    with _loading:
        session = _session()
    batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    states = np.concatenate(session.run(None, {"pixels": batch}))
    return states[:, 1:].reshape(len(LAYERS), len(pixels) // PATCH, -1, _WIDTH)


@cache
def _session() -> Any:
    # ONNX Runtime reports usage to its maker unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # older Windows builds ignore the variable
    options = onnxruntime.SessionOptions()
    # Workers of a folder run are given their share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(share) if share.isdigit() else core_count()
    # Idle threads would otherwise spin, and slow down the region work that follows.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(_model(), options, providers=["CPUExecutionProvider"])


def _model() -> bytes:
    import onnx

    blocks = (_BLOCK.format(n=n, before=n - 1, heads=_HEADS) for n in range(1, LAYERS[-1] + 1))
    outputs = ", ".join(f"float[1, N, {_WIDTH}] x{layer}" for layer in LAYERS)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
        f"dinov2 (float[1, 3, H, W] pixels) => ({outputs}) {{ {_EMBEDDING} {''.join(blocks)} }}"
    )
    for name, array in _constants(read_weights()).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model.SerializeToString()


def _constants(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The published weights under the names, and in the shapes, that the graph uses."""
    positions = weights["embeddings.position_embeddings"]
    constants = {
        "patch_weight": weights["embeddings.patch_embeddings.projection.weight"],
        "patch_bias": weights["embeddings.patch_embeddings.projection.bias"],
        "positions": positions[0, 1:].T.reshape(1, _WIDTH, _TRAINED_GRID, _TRAINED_GRID),
        "identity": np.eye(_TRAINED_GRID, dtype=np.float32),
        "trained_side": np.array([_TRAINED_GRID], np.int64),
        "class_token": weights["embeddings.cls_token"] + positions[:, :1],
        "flat_shape": np.array([1, _WIDTH, -1], np.int64),
    }
    for n in range(1, LAYERS[-1] + 1):
        prefix = f"encoder.layer.{n - 1}."
        block = {name.removeprefix(prefix): array for name, array in weights.items()}
        constants |= {f"{name}{n}": array for name, array in _block_constants(block).items()}
    return constants


def _block_constants(block: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    projections = {name: f"attention.attention.{name}" for name in ("query", "key", "value")}
    constants = {f"{name}_weight": block[f"{key}.weight"].T for name, key in projections.items()}
    constants["attention_bias"] = np.hstack([block[f"{key}.bias"] for key in projections.values()])
    # A layer scale multiplies the output of a linear layer, so it is folded into that layer.
    for name, key, scale in (
        ("norm1", "norm1", 1),
        ("mix", "attention.output.dense", block["layer_scale1.lambda1"]),
        ("norm2", "norm2", 1),
        ("widen", "mlp.fc1", 1),
        ("narrow", "mlp.fc2", block["layer_scale2.lambda1"]),
    ):
        constants[f"{name}_weight"] = block[f"{key}.weight"].T * scale
        constants[f"{name}_bias"] = block[f"{key}.bias"] * scale
    return constants

"""The detector's last layers, rearranged to give the same chances in a fraction of the time.

They are two transposed 2 × 2 convolutions of stride 2, which OpenVINO runs slowly and in float32.
Their windows never overlap, so each is a 1 × 1 convolution onto the four pixels that it fills.
"""

from typing import Any

import numpy as np

from reeltext.text.engines.paddle.runtime import ops, ov


def with_pointwise_head(model: Any) -> Any:
    first, second = (
        node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "ConvolutionBackpropData"
    )
    # Each is in × out × 2 × 2, and the second has one output.
    spread, merge = (node.input_value(1).get_node().get_data() for node in (first, second))
    channels = len(merge)
    quarters = spread.transpose(2, 3, 1, 0).reshape(4 * channels, -1)
    sixteenths = np.einsum("ia,jb,ckl->ikjlabc", np.eye(2), np.eye(2), merge[:, 0]).reshape(16, -1)
    hidden = ops.relu(_pointwise(first.input_value(0), quarters, np.tile(_bias(first), 4)))
    chances = ops.sigmoid(_pointwise(hidden, sixteenths, np.tile(_bias(second), 16)))
    return ov.Model([ops.depth_to_space(chances, "blocks_first", 4)], model.get_parameters())


def _pointwise(features: Any, weights: np.ndarray, bias: np.ndarray) -> Any:
    kernel = np.ascontiguousarray(weights[..., None, None], np.float32)
    summed = ops.convolution(features, ops.constant(kernel), [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(summed, ops.constant(bias.reshape(1, -1, 1, 1)))


def _bias(node: Any) -> np.ndarray:
    """What the next addition adds to a convolution's result."""
    while node.get_type_name() != "Add":
        (following,) = node.output(0).get_target_inputs()
        node = following.get_node()
    return np.asarray(node.input_value(1).get_node().get_data()).ravel()

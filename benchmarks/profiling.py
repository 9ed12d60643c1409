"""Where TensorFlow's time goes, by kind of kernel."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf
from tensorflow.tsl.profiler.protobuf import xplane_pb2


def kernel_seconds(function: Callable[[], object]) -> Counter[str]:
    """The seconds that one call of `function` spends in each kind of TensorFlow kernel."""
    with tempfile.TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder):
            function()
        trace = xplane_pb2.XSpace.FromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    seconds: Counter[str] = Counter()
    for plane in trace.planes:
        for event in (event for line in plane.lines for event in line.events):
            kind = plane.event_metadata[event.metadata_id].name.partition(":")[2]
            if kind.isidentifier() and "PartitionedCall" not in kind:
                seconds[kind] += event.duration_ps / 1e12
    return seconds

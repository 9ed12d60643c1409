"""Everything that differs between TensorFlow and JAX: devices, threads, gradients and compilation."""

import functools
import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

Tensor = Any


def _is_jax() -> bool:
    return keras.backend.backend() == "jax"


def configure(*, threads: int) -> None:
    """Fix the number of CPU threads and make kernels repeatable. Call before the first tensor exists."""
    if _is_jax():
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        return
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)


def _gpu() -> tuple[str, float] | None:
    """The first GPU's name and CUDA compute capability."""
    if _is_jax():
        import jax

        first = jax.devices()[0]
        return (first.device_kind, float(first.compute_capability)) if first.platform == "gpu" else None
    import tensorflow as tf

    for gpu in tf.config.list_physical_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpu)
        major, minor = details.get("compute_capability", (0, 0))
        return details.get("device_name", "GPU"), major + minor / 10
    return None


@functools.cache
def on_gpu() -> bool:
    return _gpu() is not None


def device_name() -> str:
    """The device that networks run on, for reports."""
    gpu = _gpu()
    return gpu[0] if gpu else f"CPU ({platform.machine()})"


def fastest_precision() -> str:
    """The Keras dtype policy that this hardware computes natively; emulated half precision is slower."""
    if gpu := _gpu():
        return "mixed_bfloat16" if gpu[1] >= 8 else "mixed_float16" if gpu[1] >= 7 else "float32"
    return "mixed_bfloat16" if _cpu_flags() & {"avx512_bf16", "amx_bf16"} else "float32"


def _cpu_flags() -> set[str]:
    cpuinfo = Path("/proc/cpuinfo")
    return set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()


@functools.cache
def uses_onednn() -> bool:
    """Whether TensorFlow runs oneDNN's CPU kernels: by request, or by its default on recent processors."""
    if _is_jax() or on_gpu():
        return False
    if "TF_ENABLE_ONEDNN_OPTS" in os.environ:
        return os.environ["TF_ENABLE_ONEDNN_OPTS"].lower() in ("1", "true")
    return bool(_cpu_flags() & {"avx512_vnni", "avx512_bf16", "avx_vnni", "amx_tile"})


def too_few(count: int) -> bool:
    """Whether a batch is quicker doubled: on one image oneDNN can pick a kernel over 100 times slower."""
    return count == 1 and uses_onednn()


def snapshot(variable: keras.Variable) -> Tensor:
    """The variable's present value, safe from later updates."""
    return variable.value.copy() if _is_jax() else variable.value.value()


def unchanged(variable: keras.Variable, earlier: Tensor) -> bool:
    """Whether the variable still has the value of an `earlier` snapshot."""
    now = variable.value if _is_jax() else snapshot(variable)
    # TensorFlow copies on write, so an untouched variable still shares its memory with the snapshot.
    now, earlier = np.asarray(now), np.asarray(earlier)
    return np.may_share_memory(now, earlier) or np.array_equal(now, earlier)


def compiles_each_shape() -> bool:
    """Whether a compiled function is compiled again for arrays of another length."""
    return _is_jax()


def compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function(weights, *arrays)`, where `weights` is a nested list of tensors.

    TensorFlow traces once for any length of the arrays' first axis; JAX compiles once for each length.
    XLA stays off under TensorFlow, because its CPU convolutions are slower.
    """
    if _is_jax():
        import jax

        return jax.jit(function)
    import tensorflow as tf

    traces: dict[tuple, Callable[..., Any]] = {}

    def compiled(weights: Any, *arrays: Tensor) -> Any:
        tensors = [tf.convert_to_tensor(array) for array in arrays]
        if all(too_few(len(tensor)) for tensor in tensors):
            twice = compiled(weights, *(tf.concat([tensor, tensor], 0) for tensor in tensors))
            return tf.nest.map_structure(lambda output: output[:1], twice)
        specs = tuple(tf.TensorSpec((None, *tensor.shape[1:]), tensor.dtype) for tensor in tensors)
        if specs not in traces:
            weight_specs = tf.nest.map_structure(lambda w: tf.TensorSpec(w.shape, w.dtype), weights)
            traces[specs] = tf.function(function, autograph=False).get_concrete_function(weight_specs, *specs)
        return traces[specs](weights, *tensors)

    return compiled


def vjp(function: Callable[[Tensor], Tensor], x: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """`function(x)`, and a function that carries any gradient of that output back to `x`."""
    if _is_jax():
        import jax

        y, pull_back = jax.vjp(function, x)
        return y, lambda gradient: pull_back(gradient)[0]
    import tensorflow as tf

    x = tf.identity(x)
    with tf.GradientTape(persistent=True, watch_accessed_variables=False) as tape:
        tape.watch(x)
        y = function(x)
    return y, lambda gradient: tape.gradient(y, x, gradient, unconnected_gradients="zero")


def with_gradient(
    forward: Callable[[Any, Tensor], Tensor],
    backward: Callable[[Any, Tensor], Tensor],
    weights: Any,
    x: Tensor,
) -> Tensor:
    """`forward(weights, x)`, whose gradient with respect to `x` is `backward(weights, gradient)`."""
    if _is_jax():
        import jax

        function = jax.custom_vjp(forward)
        function.defvjp(lambda w, x: (forward(w, x), w), lambda w, gradient: (None, backward(w, gradient)))
        return function(weights, x)
    import tensorflow as tf

    return tf.custom_gradient(lambda x: (forward(weights, x), lambda gradient: backward(weights, gradient)))(
        x
    )


def take_rows(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]` for indices known to be in range, without the checks of `keras.ops.take`."""
    if _is_jax():
        return table.at[index].get(mode="promise_in_bounds")
    import tensorflow as tf

    return tf.gather(table, index)


def fused_adam(optimizer: Any, variable: Any, slots: tuple[Any, Any], gradient: Tensor, rate: Tensor) -> bool:
    """Adam's update in one pass over the memory, where the backend would not fuse it. False if not done."""
    if _is_jax() or on_gpu():
        return False
    import tensorflow as tf

    step = tf.cast(optimizer.iterations + 1, variable.dtype)
    first, second = (tf.constant(beta, variable.dtype) for beta in (optimizer.beta_1, optimizer.beta_2))
    tf.raw_ops.ResourceApplyAdam(
        var=variable.handle, m=slots[0].value.handle, v=slots[1].value.handle,
        grad=gradient, lr=rate, epsilon=optimizer.epsilon,
        beta1=first, beta2=second, beta1_power=first**step, beta2_power=second**step,
    )  # fmt: skip
    return True


def final_activation(output: Tensor) -> tuple[str, Tensor] | None:
    """The softmax or sigmoid that made `output`, and its input. Only a TensorFlow function records these."""
    operation = getattr(output, "op", None)
    while operation is not None and operation.type in ("Identity", "Cast"):
        operation = operation.inputs[0].op
    if operation is None or operation.type not in ("Softmax", "Sigmoid"):
        return None
    return operation.type.lower(), operation.inputs[0]

"""Everything that differs between TensorFlow and JAX: devices, threads, gradients and compilation."""

import os
import platform
from pathlib import Path

import keras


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


def device_name() -> str:
    """The device that networks run on, for reports."""
    gpu = _gpu()
    return gpu[0] if gpu else f"CPU ({platform.machine()})"


def fastest_precision() -> str:
    """The Keras dtype policy that this hardware computes natively; emulated half precision is slower."""
    if gpu := _gpu():
        return "mixed_bfloat16" if gpu[1] >= 8 else "mixed_float16" if gpu[1] >= 7 else "float32"
    cpuinfo = Path("/proc/cpuinfo")
    flags = set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
    return "mixed_bfloat16" if flags & {"avx512_bf16", "amx_bf16"} else "float32"

"""Settings that libraries read once, on import. Only our own processes set them, never `import heatcheck`."""

import os


def prepare(threads: int | None = None) -> None:
    # TensorFlow leaves oneDNN off on older processors, where it is still the faster.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if threads:
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
            os.environ[variable] = str(threads)

# What jobs ask of a cluster, in megabytes and minutes. A retry asks for more. Locally only GPUs are rationed.

GPUS = gpus.visible() if CONFIG.gpu and workflow.is_main_process and workflow.local_exec else []
if GPUS:
    workflow.register_resource("gpu", len(GPUS))


def asks(mem_mb, runtime, gpu=False):
    return {
        "mem_mb": lambda w, attempt: attempt * int(mem_mb(w) if callable(mem_mb) else mem_mb),
        "runtime": lambda w, attempt: attempt * runtime,
        "gpu": int(gpu and CONFIG.gpu),
    }


FOR_FILES = asks(8000, 240)
FOR_PREDICTING = asks(8000, 240, gpu=True)
FOR_EXPLAINING = asks(16000, 1440, gpu=True)
FOR_TRAINING = asks(
    lambda w: 8000 + model(w).input.size**2 * model(w).training.batch_size / 250, 720, gpu=True
)


# Snakemake's default limit of 100 jobs a second never binds here. But under any limit each finished job leaves
# a timer that wakes the scheduler every second for the rest of the run, so a long run loses a core to it.
if limit := getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None):
    if (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduling_settings.max_jobs_per_timespan = None

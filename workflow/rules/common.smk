import sys
from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.fingerprint import code_fingerprint
from heatcheck.folder import Folder
from heatcheck.plan import plan
from heatcheck.steps.locks import hold
from heatcheck.steps.runner import ERRORS, run_job, start_server
from heatcheck.study.models import Network
from heatcheck.terminal import say

try:
    OUT, PLAN = plan(config)
except InputError as error:
    sys.exit(f"Error: {error}")

# The scheduler's chatter would bury the steps' progress.
CHATTER = ("Select jobs", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))

FILES = Folder(Path("{scale}", "{study}"))
RUN = "{model}-{balancing}-{repeat}"
PROSE = ("citation", "assumptions", "deviations", "scales")


wildcard_constraints:
    scale=r"\w+",
    study=r"\w+",
    data=r"\w+",
    view=r"\w+",
    model=r"\w+",
    balancing=r"\w+",
    repeat=r"\d+",


def study(w):
    planned = PLAN.get(w.study)
    if not planned or planned.scale != w.scale:
        raise InputError(f"{w.scale}/{w.study} is not chosen by this config")
    return planned.study


def files(w):
    return Folder(Path(w.scale, w.study))


def images(w):
    return study(w).sets[w.data]


def model(w):
    return study(w).models[w.model]


def dump(settings, **selection):
    """Settings as plain values, which is how Snakemake compares them with the last run's."""
    return settings and settings.model_dump(mode="json", **selection)


def own_copy(w):
    """The user's path for an image set, and a fingerprint of the files there."""
    return PLAN[w.study].copies.get(w.data, (None, None))


def view(w):
    """What of an input shapes the cache. The number of channels does not."""
    inputs = {one.input.name: one.input for one in study(w).models.values()}
    return dump(inputs[w.view], exclude={"channels"})


def views(w):
    return [(data, view) for data in study(w).data for view in study(w).inputs(data)]


def externals(w):
    """The external sets that are at hand."""
    return {name: one for name, one in study(w).external.items() if name not in PLAN[w.study].unavailable}


def slowest_first(wildcards):
    """A priority: a long job that starts last leaves the other cores idle."""
    return model(wildcards).input.size


def our_data(w):
    """The data set that a model is trained on, or that an external set is checked against."""
    return study(w).data_of(w.get("model") or images(w).models[0])


def training_images(w):
    data, name = our_data(w), model(w).input.name
    return {
        "store": files(w).store(data, name),
        "watch_gate": ancient(files(w).gate),
    }


def training_inputs(w):
    cached = {"features": files(w).features(w.model)}
    return training_images(w) | (cached if model(w).reuses_features else {})


def recipe(w):
    return {
        "network": dump(model(w), include=set(Network.model_fields)),
        "training": dump(model(w).training),
        "classes": study(w).data[our_data(w)].classes,
        "balancing": w.balancing,
        "seed": study(w).seed,
        "repeat": int(w.repeat),
        "precision": study(w).precision,
    }


def trunk(w):
    """What of a network decides its pooled features."""
    return dump(model(w), include={"input": True, "trunk": True, "head": {"pooling"}})


def stored_results(w):
    """Every per-image result of a study."""
    settings, folder = study(w), files(w)
    paths = [folder.predictions(run) for run in settings.runs]
    for name in settings.models:
        paths += [folder.scores(run) for run in settings.explained(name)]
    for name, external in externals(w).items():
        runs = [run for run in settings.runs if run.model in external.models]
        paths += [folder.external(run, name) for run in runs]
    return [*paths, folder.gate]


def reports(w):
    names = [name for name, planned in PLAN.items() if planned.scale == w.scale]
    return [Folder(Path(w.scale, name)).entry for name in names]

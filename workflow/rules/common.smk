import sys
from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.fingerprint import code_fingerprint
from heatcheck.folder import Folder
from heatcheck.plan import plan
from heatcheck.shipped import SHIPPED
from heatcheck.steps import gpus
from heatcheck.steps.locks import hold
from heatcheck.steps.repairs import check_cache, restore_downloads
from heatcheck.steps.runner import ERRORS, run_job, start_server
from heatcheck.study.base import changed
from heatcheck.study.models import Network
from heatcheck.study.runs import PATTERN, Run
from heatcheck.terminal import say

try:
    CONFIG, PLAN = plan(config)
except InputError as error:
    sys.exit(f"Error: {error}")

# The scheduler's chatter would bury the steps' progress.
CHATTER = ("Select jobs", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))

OUT = Path(CONFIG.out).expanduser().resolve()
REFERENCE = Path(CONFIG.reference or SHIPPED / "results/reference").expanduser().resolve()
FILES = Folder(Path("{scale}", "{study}"))
PROSE = ("citation", "assumptions", "deviations", "scales")


wildcard_constraints:
    scale=r"\w+",
    study=r"\w+",
    data=r"\w+",
    view=r"\w+",
    model=r"\w+",
    segmenter=r"\w+",
    on=r"\w+",
    batch=r"\w+",
    run=PATTERN,


def study(w):
    planned = PLAN.get(w.study)
    if not planned or planned.scale != w.scale:
        raise InputError(f"{w.scale}/{w.study} is not chosen by this config")
    return planned.study


def files(w):
    return Folder(Path(w.scale, w.study))


def images(w):
    return study(w).sets[w.data]


def model_name(w):
    return w.get("model") or Run.named(w.run).model


def model(w):
    return study(w).trained[model_name(w)]


def fold(w):
    return Run.named(w.run).fold


def seed(w):
    return study(w).seed


def training_seed(w):
    return seed(w) if study(w).training_seed is None else study(w).training_seed


def study_threads(w):
    return study(w).threads


def dump(settings, **selection):
    """Settings as plain values, which is how Snakemake compares them with the last run's."""
    return settings and settings.model_dump(mode="json", **selection)


def own_copy(w):
    """The user's path for an image set, and a fingerprint of the files there."""
    return PLAN[w.study].copies.get(w.data, (None, None))


def view(w):
    return {name: one for data in study(w).data for name, one in study(w).inputs(data).items()}[w.view]


def lungs(w, data, segmenter):
    return {"lungs": files(w).lungs(data, segmenter)} if segmenter else {}


def views(w):
    return [(data, view) for data in study(w).data for view in study(w).inputs(data)]


def externals(w):
    """The external sets that are at hand."""
    return [name for name in study(w).external if name not in PLAN[w.study].unavailable]


def checked_against(w):
    """The data set whose images an external set must not have."""
    return study(w).data_of(images(w).models[0])


def segmenter(w):
    return study(w).segmenters[w.segmenter]


def slowest_first(wildcards):
    """A priority: a long job that starts last leaves the other cores idle."""
    return model(wildcards).input.size * (1 if model(wildcards).reuses_features else 2)


def tested_images(w, on=""):
    """The images of a model, or those that it is tested `on`, and their split."""
    data = study(w).data_of(model_name(w), on)
    split = files(w).overlap(data) if data in study(w).external else files(w).split(data)
    return {"store": files(w).store(data, model(w).input_on(on).name), "split": split}


def trunk(network):
    """What of a network decides its pooled features."""
    return dump(network, include={"input": True, "trunk": True, "head": {"pooling"}})


def training_inputs(w):
    inputs = tested_images(w) | {"watch_gate": ancient(files(w).gate)}
    data = study(w).data_of(model_name(w))
    if model(w).texture and study(w).texture_search:
        inputs["search"] = files(w).search(data, model(w).input.name)
    if model(w).reuses_features:
        alike = [name for name, one in study(w).trained.items() if trunk(one) == trunk(model(w))]
        inputs["features"] = files(w).features(next(name for name in alike if study(w).data_of(name) == data))
    return inputs


def recipe(w):
    run = Run.named(w.run)
    return {
        "network": dump(model(w), include=set(Network.model_fields)),
        "training": dump(model(w).training),
        "classes": study(w).data[study(w).data_of(run.model)].classes,
        "balancing": run.balancing,
        "seed": training_seed(w),
        "repeat": run.repeat,
        "fold": run.fold,
        "precision": study(w).precision,
    }


def pli_settings(w):
    own = {name: one.pli for name, one in study(w).explainers(model_name(w)).items() if one.pli}
    return {name: dump(changed(model(w).pli, one, name)) for name, one in ({"pli": {}} | own).items()}


def batch(w):
    return study(w).batches[w.batch]


def explain_inputs(w):
    own, data = tested_images(w), study(w).data_of(model_name(w), batch(w).on)
    needs_rules = any(one.uses_rules for one in batch(w).explainers.values())
    return {
        "store": tested_images(w, batch(w).on)["store"],
        "manifest": files(w).manifest(data),
        "predictions": files(w).predictions(w.run, batch(w).on),
        "own_store": own["store"],
        "split": own["split"],
        **({"rules": files(w).rules(w.run)} if needs_rules else {}),
        **lungs(w, data, batch(w).lungs),
    }


def draws_controls(w):
    """Of the jobs on the same images only the first does."""
    return w.batch == next(iter(study(w).batches_of(model_name(w), batch(w).on, batch(w).split)))


def targets(w):
    classes = study(w).data[study(w).data_of(model_name(w))].classes
    if not batch(w).external:
        return {label: index for index, label in enumerate(classes)}
    matches = study(w).external[batch(w).external].classes.values()
    return {
        label: classes.index(one.ours[0]) for one in matches for label in one.theirs if len(one.ours) == 1
    }


def stored_results(w):
    """Every per-image result of a study."""
    settings, folder, missing = study(w), files(w), PLAN[w.study].unavailable
    paths = [folder.gate, *(folder.split(data) for data in settings.data)]
    for run in settings.networks:
        subjects = ["", *settings.tested_on(run.model), *settings.deciders(run)]
        paths += [folder.predictions(run, on) for on in subjects if on not in missing]
    for name in settings.trained:
        for job, one in settings.batches_of(name).items():
            paths += [
                folder.scores(run, job) for run in settings.explained(name, one) if one.on not in missing
            ]
    return paths + [folder.dice(one.data, name) for name, one in settings.segmenters.items()]


def audit_results(w):
    networks = map(study(w).first_network, study(w).summarised)
    return [*map(files(w).audit, study(w).audited), *map(files(w).blanked, networks)]


def stores(w):
    return [files(w).store(data, view) for data, view in views(w)]


def reports(w):
    names = [name for name, planned in PLAN.items() if planned.scale == w.scale]
    return [Folder(Path(w.scale, name)).entry for name in names]


def shelf(kind, name="{name}"):
    """Where `snakemake --report` lists an output."""
    return {"category": "{study} ({scale})", "subcategory": kind, "labels": {"name": name}}

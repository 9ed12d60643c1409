"""Execute the `paper` scale of the built-in studies, cut short: `python tests/paper_scale/run.py FOLDER`.

Architectures, weights, input and batch sizes, methods, tables, figures and claims stay as published. Only
counts are cut. The images are phantoms in the real layouts, and this machine stands in for their hosts.
Further arguments go to `heatcheck run`.
"""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import archives
import numpy as np
import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from loopback import serving
from project import Project

from heatcheck.data.sources import SOURCES
from heatcheck.study.config import read_study

ONE_STEP = {"epochs": 1, "steps": 1}
FEW = {
    "lime": {"samples": 12},
    "shap": {"samples": 12, "segments": 6},
    "smoothgrad": {"samples": 2},
    "integrated_gradients": {"steps": 2},
}


def fewer_samples(batch):
    methods = {name: dict(FEW.get(one.method, {})) for name, one in batch.explainers.items()}
    for name, one in batch.explainers.items():
        if isinstance(one.options.get("baseline"), dict):
            methods[name] = {"baseline": {"training": 2}}
        if one.options.get("stride") == 1:
            methods[name] = {"stride": one.options["patch"]}
    return {"methods": methods, "images": 2, "steps": 3, "repeats": 1, "reference_images": 0}


def cut_short(study):
    """A scale's changes: one seed, two folds, one step of each training stage, and two explained images."""
    changes = {"data": {}, "models": {}, "sweeps": {}}
    for name, data in study.data.items():
        split = {"folds": data.split.folds and 2, "reserve": dict.fromkeys(data.split.reserve, 2)}
        changes["data"][name] = {"split": {key: value for key, value in split.items() if value}}
    for name, model in study.models.items():
        stages = {"epochs": 2, "head_first": {"epochs": 1}} if model.training.head_first else {}
        changes["models"][name] = {"seeds": 1, "training": ONE_STEP | stages}
    changes["segmenters"] = {name: {"training": ONE_STEP} for name in study.segmenters}
    for name, sweep in study.sweeps.items():
        changes["sweeps"][name] = {"vary": {key: [1, 2] for key in sweep.vary if key == "training.epochs"}}
    also = {name: fewer_samples(study.batches[name]) for name in study.heatmaps.also}
    for name, given in study.heatmaps.also.items():
        if "methods" not in given:
            del also[name]["methods"]
    return changes | {"heatmaps": fewer_samples(study.heatmaps) | {"also": also}}


def stand_in_for_vgg19(path):
    """Its weights are not on offer here: VGG16's take their place, and the added layers pass them on."""
    import keras
    import keras_hub

    small = keras_hub.models.Backbone.from_preset("hf://timm/vgg16.tv_in1k")
    large = type(small).from_config(small.get_config() | {"stackwise_num_repeats": [2, 2, 4, 4, 4]})
    for layer in (layer for layer in large.layers if layer.weights):
        if layer.name.endswith("conv4"):
            kernel, bias = map(np.zeros_like, layer.get_weights())
            kernel[1, 1] = np.eye(len(bias))
            layer.set_weights([kernel, bias])
        else:
            layer.set_weights(small.get_layer(layer.name).get_weights())
    path.parent.mkdir(parents=True, exist_ok=True)
    keras.Model(large.input, large.output).save(path)


def hosted():
    """What the hosts would serve, by path."""
    files = {SOURCES[layout.__name__].url: archives.zipped(layout()) for layout in archives.ARCHIVES}
    source, pictures = SOURCES["shenzhen"], dict(archives.shenzhen())
    files[source.lung_masks] = archives.zipped(one for one in pictures.items() if one[0].startswith("mask/"))
    files |= {f"{source.url}/{name}": content for name, content in archives.site(pictures).items()}
    return {urlsplit(url)._replace(scheme="", netloc="").geturl(): body for url, body in files.items()}


def main(root, *arguments):
    root.mkdir(parents=True, exist_ok=True)
    project = Project(root, "")
    for file in root.glob("code/workflow/studies/*.yaml"):
        values = yaml.safe_load(file.read_text())
        values["scales"]["paper"] = cut_short(read_study(file)["paper"])
        file.write_text(yaml.safe_dump(values, sort_keys=False))
    for layout in archives.FOLDERS:
        for name, content in layout():
            if not (path := root / layout.__name__ / name).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    if not (weights := root / "cache/weights/vgg19.tv_in1k.keras").exists():
        subprocess.run([sys.executable, __file__, "--vgg19", weights], check=True)
    given = [f"--data={layout.__name__}={layout.__name__}" for layout in archives.FOLDERS]
    with serving() as host:
        host.files = hosted()
        for real in ("https://www.kaggle.com", "https://data.lhncbc.nlm.nih.gov"):
            project.edit("code/src/heatcheck/data/sources.py", real, host.address)
        command = [sys.executable, "-c", "from heatcheck.cli import main; main()", "run", "--scale=paper"]
        variables = project.environment | {"HEATCHECK_CACHE": os.fspath(root / "cache")}
        return subprocess.call([*command, *given, *arguments], cwd=root, env=variables)


if __name__ == "__main__":
    if sys.argv[1] == "--vgg19":
        stand_in_for_vgg19(Path(sys.argv[2]))
    else:
        sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))

"""One study suffers each fault in turn, is run again after each, and must end like an undisturbed one."""

import io
import os
import re
import signal
import zipfile

import numpy as np
import pytest
from loopback import serving
from PIL import Image
from project import Project

from heatcheck.data.phantom import chest

STUDY = """
title: Faults
resamples: 200
precision: float32
standard: false
data:
  ct: {source: sars_cov_2, classes: [non-COVID, COVID]}
models:
  net:
    input: {size: 32, channels: 1}
    trunk: {architecture: small_resnet, filters: [4]}
    head: {dropout: 0.2}
    training: {epochs: 8, batch_size: 8, patience: 6, plateau: {patience: 1}, augmentation: {rotation: 10}}
heatmaps: {images: 4, steps: 3, reference_images: 0}
tables:
  scores: {kind: calibration, caption: Scores}
  maps: {kind: heatmaps, metrics: [deletion, insertion], caption: Maps}
"""
# Appended to the copy's terminal.py: the whole run gets a signal in the third step of a progress bar.
SABOTAGE = """

class tqdm(tqdm):
    steps = 0

    def step(self):
        self.steps += 1
        if self.steps == 3 and self.desc.endswith(os.environ.get("FAULT_IN", "never")):
            os.killpg(0, int(os.environ.get("FAULT_SIGNAL", 9)))

    def update(self, n=1):
        self.step()

    def __iter__(self):
        for item in self.iterable:
            self.step()
            yield item
"""
NO_SPACE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"


def archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for index in range(60):
            label, look = [("non-COVID", "Normal"), ("COVID", "COVID")][index % 2]
            with file.open(f"{label}/{index}.png", "w") as member:
                Image.fromarray(np.uint8(255 * chest(look, size=96, seed=index).image)).save(member, "PNG")
    return buffer.getvalue()


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


def results(project):
    files = [*project.results.glob("tables/*.csv"), *project.results.glob("runs/*/*.csv")]
    return {path.name: path.read_text() for path in files}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """What was printed, and what was left, after each fault."""
    project, seen = Project(root := tmp_path_factory.mktemp("faults"), STUDY), {}
    project.environment["HEATCHECK_CACHE"] = str(root / "cache")
    with (root / "code/src/heatcheck/terminal.py").open("a") as file:
        file.write(SABOTAGE)

    def killed(place, pattern):
        return project.run(fails=True, FAULT_IN=place), list(root.glob(pattern))

    with serving(archive()) as host:
        project.edit("code/src/heatcheck/data/sources.py", "https://www.kaggle.com/api", host.address)
        seen["download"] = killed(".zip", "cache/data/*.zip")
        seen["preprocessing"] = killed("resizing", "*/full/study/cache/images-*")
        seen["starts"] = host.starts
    seen["full disk"] = (
        project.run(fails=True, first=NO_SPACE),
        list(root.glob("*/full/study/cache/images-*")),
    )
    seen["training"] = killed("epoch 3", "*/full/study/models/*")

    for pattern in (
        "*/full/study/cache/images-*",
        "*/full/study/cache/checkpoint-*/[!.]*",
        "cache/data/*/COVID/1.png",
    ):
        flip_a_byte(next(root.glob(pattern)))
    first = project.start(FAULT_IN="epoch 5", FAULT_SIGNAL=str(signal.SIGSTOP.value))
    assert os.WIFSTOPPED(os.waitpid(first.pid, os.WUNTRACED)[1])
    seen["rival"] = project.run(fails=True)
    os.killpg(first.pid, signal.SIGKILL)
    seen["damage"] = first.communicate()[0]

    seen["explaining"] = killed("heatmaps", "*/full/study/runs/*/heatmaps-*")
    project.run()
    seen["results"], project.out = results(project), "undisturbed"
    seen["printed"] = project.run(cores=1)
    return seen | {"undisturbed": results(project)}


@pytest.mark.parametrize("fault", ["download", "preprocessing", "full disk", "training", "explaining"])
def test_a_fault_leaves_no_half_output(story, fault):
    assert story[fault][1] == []


def test_a_killed_download_and_a_killed_training_resume(story):
    assert story["starts"][0] == 0 < story["starts"][1]
    assert "resuming after epoch 4" in story["explaining"][0]


def test_a_full_disk_is_named(story):
    assert re.search("Error in preprocess .*File too large", story["full disk"][0])


def test_a_damaged_cache_and_checkpoint_are_noticed(story):
    assert "grey.npy was damaged" in story["damage"]
    assert "the checkpoint is damaged" in story["damage"]


def test_a_second_run_in_the_same_folder_is_refused_while_the_first_lives(story):
    assert "another run is writing" in story["rival"]


def test_after_all_faults_and_on_other_cores_every_result_is_the_undisturbed_one(story):
    assert {"scores.csv", "maps.csv", "history.csv", "predictions.csv"} <= story["results"].keys()
    assert story["results"] == story["undisturbed"]


def test_the_terminal_shows_progress_and_no_tensorflow(story):
    assert "steps (100%) done" in story["printed"]
    assert not re.search("tensorflow|oneDNN|cuda|absl", story["printed"], re.IGNORECASE)

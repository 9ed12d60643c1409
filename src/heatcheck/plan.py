"""From a config to the studies to run, with every mistake that can be found before the first job refused."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heatcheck.data.manifest import FILE_COLUMNS, select
from heatcheck.data.sources import SOURCES, how_to_get, read_copy
from heatcheck.errors import InputError
from heatcheck.fingerprint import files_fingerprint
from heatcheck.report.references import claim_problems, name_problems
from heatcheck.shipped import SHIPPED
from heatcheck.study.base import changed, unknown, validate
from heatcheck.study.config import AS_WRITTEN, Config, read_study
from heatcheck.study.data import Images
from heatcheck.study.study import Study
from heatcheck.terminal import say


@dataclass(frozen=True)
class Planned:
    """A study at its scale. `copies` holds, by image set, the user's path and its files' fingerprint."""

    scale: str
    study: Study
    copies: dict[str, tuple[str, str]]
    unavailable: dict[str, str]


def _study_files(names: list[str]) -> dict[str, Path]:
    built_in = {path.stem: path for path in sorted(SHIPPED.glob("workflow/studies/*.yaml"))}
    files: dict[str, Path] = {}
    for name in names or built_in:
        if name not in built_in and not name.lower().endswith((".yaml", ".yml")):
            raise InputError(f"{unknown('study', name, built_in)} (or give a .yaml file)")
        path = built_in.get(name) or Path(name).expanduser().resolve()
        if files.setdefault(re.sub(r"\W", "_", path.stem), path) != path:
            raise InputError(f"Two studies are named {path.stem!r} and would share one folder: rename {path}")
    return files


def _copy(study: Study, name: str, path: Path) -> tuple[str, str]:
    listed = read_copy(path, study.sets[name].source, study.sets[name].read)
    try:
        used = select(listed, study.sets[name].labels, study.sets[name].limit, study.seed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    files = "\n".join(
        used[list(FILE_COLUMNS)].to_numpy().ravel()
    ).splitlines()  # a cell may list several masks
    return str(path), files_fingerprint(files, listed.to_csv())


def _given_path(config: Config, name: str, images: Images, file: Path) -> Path | None:
    if given := config.data.get(name) or config.data.get(images.source or ""):
        if not images.phantom:
            return Path(given).expanduser().resolve()
        say(f"{file.stem} draws a phantom for {name!r} at this scale, so {given} is not used: see --scale.")
    return (file.parent / Path(images.path).expanduser()).resolve() if images.path else None


def _with_stand_ins(study: Study, config: Config, file: Path) -> Study:
    """A source that is neither given nor can be downloaded gives way to the first stand-in that is."""
    for name, data in study.data.items():
        if data.source and not (data.path or name in config.data):
            names = [data.source, *data.stand_ins]
            on_hand = [one for one in names if one in config.data] + [
                one for one in names if SOURCES[one].url
            ]
            if on_hand and on_hand[0] != data.source:
                why = (
                    f"{SOURCES[on_hand[0]].title} stands in for the paper's images. {how_to_get(data.source)}"
                )
                changes = {"data": {name: {"source": on_hand[0]}}, "deviations": [why, *study.deviations]}
                study = changed(study, changes | {"basis": "stand-in"}, str(file))
    return study


def _at_hand(study: Study, unavailable: dict[str, str]) -> Study:
    """The study without the data sets that are missing. The models that it loses join `unavailable`."""
    missing = [name for name in study.data if name in unavailable]
    lost = {name: unavailable[data] for name in study.models if (data := study.data_of(name)) in missing}
    if len(lost) == len(study.models) or any(one.data in missing for one in study.segmenters.values()):
        raise InputError("\n".join(unavailable[name] for name in missing))
    unavailable |= lost
    left = study.models.keys() - lost.keys()
    external = {
        name: {"models": [m for m in one.models if m in left]} for name, one in study.external.items()
    }
    changes = {
        "data": dict.fromkeys(missing),
        "models": dict.fromkeys(lost),
        "external": {name: one if one["models"] else None for name, one in external.items()},
    }
    return changed(study, changes, study.title)


def _plan_study(file: Path, config: Config) -> tuple[Planned, set[str]]:
    """The study, and the names under which a path may be given for it."""
    scales = read_study(file)
    scale = config.scale if len(scales) > 1 else AS_WRITTEN
    if scale not in scales:
        raise InputError(f"{file}: scales has no {scale!r}")
    study = scales[scale]
    # A scale may drop what a claim needs. That claim is then not testable, which is no mistake.
    problems = [*claim_problems(scales[AS_WRITTEN]), *name_problems(study, scales[AS_WRITTEN])]
    problems += [
        f"{name}: {unknown('source', source, SOURCES)}"
        for name, images in study.sets.items()
        for source in (images.source, *images.stand_ins)
        if source and source not in SOURCES
    ]
    if problems:
        raise InputError("\n".join(f"{file}: {problem}" for problem in problems))

    study, copies, unavailable = _with_stand_ins(study, config, file), {}, {}
    for name, images in study.sets.items():
        if path := _given_path(config, name, images, file):
            copies[name] = _copy(study, name, path)
        elif images.source and not SOURCES[images.source].url:
            unavailable[name] = how_to_get(images.source)
    study = _at_hand(study, unavailable)
    return Planned(scale, study, copies, unavailable), {name for one in scales.values() for name in one.sets}


def plan(values: dict[str, Any]) -> tuple[Config, dict[str, Planned]]:
    """The checked config, and the studies by name. Relative paths start from the working directory."""
    config = validate(Config, values, "config")
    studies, names = {}, set(SOURCES)
    for name, file in _study_files(config.studies).items():
        studies[name], sets = _plan_study(file, config)
        names |= sets
    for name in config.data.keys() - names:
        raise InputError(f"config: data: {unknown('data set', name, sorted(names))}")
    return config, studies

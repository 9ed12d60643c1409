"""`heatcheck new`: a study file with defaults that suit what a survey found."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from heatcheck.data import splits
from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.labels import plain, respelt
from heatcheck.data.refusals import listed
from heatcheck.data.series import anonymous, suggested_block
from heatcheck.errors import InputError
from heatcheck.intake.survey import Survey, survey
from heatcheck.study.base import validate
from heatcheck.study.data import Split
from heatcheck.study.reading import Reading
from heatcheck.study.study import Study

_FEWEST_IMAGES = 5
_UNEVEN = 1.5
_FOLDS, _ENOUGH_GROUPS = 5, 250
_HEALTHY = r"(no|non|not|without)[ _-].*|normal|healthy|control|negative|benign|0|false|no"


def _yaml(value: Any) -> str:
    """On one line, and quoted so that a user's text stays that text."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30, sort_keys=False)
    return text.strip()[1:-1]


def _part(found: Survey, origins: list[str]) -> Survey:
    kept = respelt(found.rows.origin, origins).notna().to_numpy()
    return found._replace(
        reading=found.reading.model_copy(update={"origins": origins}),
        rows=found.rows[kept].reset_index(drop=True),
        thumbnails=found.thumbnails.only(kept),
    )


def _by_origin(found: Survey) -> tuple[Survey, list[Survey]]:
    """The largest origin and the others, as hospitals are pooled only when the user says so."""
    rows = found.rows
    table = pd.crosstab(rows.origin.groupby(rows.origin.map(plain)).transform("first"), rows.label)
    origins = list(table.sum(axis=1).sort_values(ascending=False, kind="stable").index)
    if found.reading.origins or len(origins) < 2:
        return found, []
    pooling = "--read origins=" + shlex.quote(",".join(f'"{one}"' if "," in one else one for one in origins))
    main, others = origins[0], origins[1:]
    is_whole = (table.loc[main] >= _FEWEST_IMAGES).all() and ((table.loc[others] > 0).sum(axis=1) > 1).all()
    if is_whole and "" not in origins and not rows.split.any() and len(others) <= 5:
        print(f"Training on {main!r}, and testing on {', '.join(map(repr, others))} as external data.")
        print(f"To pool them, add {pooling}")
        return _part(found, [main]), [_part(found, [other]) for other in others]
    raise InputError(
        f"These images come from {len(origins)} origins, and they do not divide into one to train on and "
        f"others to test on:\n{table.head(20).to_string()}\nA model may learn the origin in place of the "
        f"class; `heatcheck audit` shows whether it could. To pool them all the same, add {pooling}"
    )


def _classes(rows: pd.DataFrame) -> list[str]:
    """Those with enough images, the healthy one first: of two, the second counts as positive."""
    sizes = rows.label.value_counts().sort_index()
    if len(few := sizes[sizes < _FEWEST_IMAGES]):
        print(f"Left out, with fewer than {_FEWEST_IMAGES} images: {', '.join(listed(list(few.index)))}.")
    if len(names := list(sizes.drop(few.index).index)) < 2:
        raise InputError(f"A study needs two classes with {_FEWEST_IMAGES} images or more")
    return sorted(names, key=lambda name: not re.fullmatch(_HEALTHY, name, re.IGNORECASE))


def _described(found: Survey, out: Path) -> dict[str, Any]:
    path = found.path.resolve()
    is_near = path.is_relative_to(out.resolve().parent)
    block = None if found.rows.split.any() else suggested_block(found.rows, found.thumbnails)
    return {
        "path": f"./{Path(os.path.relpath(path, out.resolve().parent)).as_posix()}" if is_near else str(path),
        "read": found.reading.model_dump(exclude_defaults=True),
        "block": block,
        "anonymous": len(anonymous(found.rows)) > 0 and not found.rows.split.any(),
    }


def _external(found: Survey, ours: Survey, classes: list[str], out: Path) -> dict[str, Any]:
    labels = found.rows.label
    matched = labels.groupby(respelt(labels, classes)).unique()
    if len(matched) < 2:
        raise InputError(
            f"{found.path} has the labels {', '.join(listed(sorted(set(labels))))}, of which fewer than two "
            "are yours. Leave out --external, and map the labels under 'external:' in the study file."
        )
    if len(strange := labels[respelt(labels, classes).isna()].unique()):
        print(f"{found.path}: not among your classes, and left out: {', '.join(listed(list(strange)))}.")
    shared = set(found.rows.patient_id.str.casefold()) & set(ours.rows.patient_id.str.casefold()) - {""}
    return _described(found, out) | {
        "classes": {label: list(matched.get(label, [])) for label in classes},
        "numbered_alike": bool(shared),
    }


def _split(ours: Survey, classes: list[str], block: int | None) -> Split:
    """Folds where one test set would be small. Says now what would stop the run later."""
    used = ours.rows.label.isin(classes).to_numpy()
    rows = ours.rows[used].reset_index(drop=True)
    groups = group_images(rows, near_copies(rows, ours.thumbnails.only(used)), block)
    fewest = pd.Series(groups).groupby(rows.label).nunique().min()
    if not rows.split.any() and _FOLDS <= fewest < _ENOUGH_GROUPS:
        return Split(folds=_FOLDS, validation=0.2)
    shares = Split(validation=0.15, test=0.15 if rows.split.any() else 0.2)
    try:
        if leaking := (splits.split(rows, groups, shares.validation, shares.test, 0) == "unused").sum():
            print(
                f"Your split divides patients or copies. The study leaves {leaking} images out to stop the "
                f"leak."
            )
    except InputError as error:
        print(f"\nThe study will stop until this is mended. {error}")
    return shares


def write_study(data: Path, externals: list[Path], reading: Reading, out: Path) -> None:
    ours, theirs = _by_origin(survey(data, reading))
    # An external set shares the question that the study asks, but not the layout of the first.
    question = Reading(finding=reading.finding, uncertain=reading.uncertain, blank=reading.blank)
    for path in externals:
        print()
        theirs.append(survey(path, question))
    classes, described = _classes(ours.rows), _described(ours, out)
    sizes = ours.rows.label.value_counts()[classes]
    templates = Environment(
        loader=PackageLoader("heatcheck.intake", ""), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["yaml"] = _yaml
    text = templates.get_template("study.yaml.j2").render(
        command=shlex.quote(" ".join(out.name.splitlines())),
        title=" against ".join(classes[::-1]) if len(classes) == 2 else f"{len(classes)} classes",
        ours=described,
        classes=classes,
        split=_split(ours, classes, described["block"]),
        own_split=ours.rows.split.any(),
        color=bool(ours.rows.color.mean() > 0.5),
        uneven=sizes.max() > _UNEVEN * sizes.min(),
        externals={
            f"external{place + 1}": _external(one, ours, classes, out) for place, one in enumerate(theirs)
        },
    )
    validate(Study, yaml.safe_load(text), str(out))
    if block := described["block"]:
        print(
            f"Neighbouring files look alike, so each {block} file numbers in a row stay together in the "
            "split."
        )
    if 0 < (share := ours.rows.color.mean()) <= 0.5:
        print(f"{share:.0%} of the images have colour. All are read as grey, unless you set color: true.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write(text)
    print(f"\nWrote {out}. Next: heatcheck run {shlex.quote(str(out))}")

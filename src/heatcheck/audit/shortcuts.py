"""Can the label be told from what should not show it: the border, the surroundings, the file, the site?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heatcheck.audit import views
from heatcheck.audit.findings import MARGIN, Finding, Picture, measured, stated
from heatcheck.audit.probe import FOLDS, Probed, probe, sample
from heatcheck.data.thumbnails import SIDE, Thumbnails, shrunk
from heatcheck.parallel import each
from heatcheck.stats.paired import holm

ALPHA = 0.05
_CLASSES_SHOWN, _EXAMPLES, _VALUES_SHOWN = 6, 2, 8


class _Kind(NamedTuple):
    title: str
    given: str
    proves: str
    can_flag: bool = True


_UNSEEN = "It does not show that a model will use this; testing on another hospital's images does."
_MASKED = {"lung": "lungs", "lesion": "lesion"}
_KINDS = {
    "border": _Kind(
        "The border",
        "the outer tenth of each side alone",
        "Text, markers, framing or body size differ between the classes, so a model can score without "
        "looking at the disease. If your images are cropped so that disease reaches the edge, part may be "
        f"real. {_UNSEEN}",
    ),
    "thumbnail": _Kind(
        "A thumbnail",
        f"{views.THUMBNAIL} x {views.THUMBNAIL} pixels",
        "A thumbnail can see real disease, such as a large opacity, so it raises no flag. Take it as the "
        "score that a network must clearly beat.",
        can_flag=False,
    ),
    **{
        f"outside_{region}": _Kind(
            f"Outside the {organ}",
            f"what lies outside the {region} mask",
            f"The classes differ outside the {organ} by more than the mask's outline explains. That is a "
            f"shortcut unless the condition itself shows there. {_UNSEEN}",
        )
        for region, organ in _MASKED.items()
    },
    **{
        f"{region}_shape": _Kind(
            f"The {region} mask's shape",
            f"the outline of the {region} mask alone",
            "This is the control for the check before it. An outline can reflect disease, but also age or "
            "who drew the mask, so it raises no flag.",
            can_flag=False,
        )
        for region in _MASKED
    },
    "file_properties": _Kind(
        "File properties",
        "each file's size in pixels, proportions, encoding and use of colour",
        "The classes were acquired, cropped or saved differently. A network never reads these properties, "
        f"but resizing and compression leave traces in the pixels. {_UNSEEN}",
    ),
    **{
        column: _Kind(
            f"The {column}",
            f"the {column} alone",
            f"The classes differ in {column}, so whatever betrays the {column} in an image betrays its "
            f"class. Compare classes within one {column}. {_UNSEEN}",
        )
        for column in ("origin", "view", "device")
    },
}


class _Trial(NamedTuple):
    check: str
    rows: pd.DataFrame
    result: Probed
    control: Probed | None = None


def _probe(rows: pd.DataFrame, features: np.ndarray, seed: int) -> Probed:
    return probe(features, pd.factorize(rows.label, sort=True)[0], rows.unit.to_numpy(), seed)


def _indicators(values: pd.Series) -> np.ndarray:
    return pd.get_dummies(values.str.casefold()).to_numpy(np.float32)


def _file_features(rows: pd.DataFrame) -> np.ndarray:
    """Ranks, so that one huge image cannot hide the differences among the rest."""
    sizes = pd.DataFrame({"height": rows.height, "width": rows.width, "ratio": rows.width / rows.height})
    return np.column_stack([3 * sizes.rank(pct=True), rows.color, _indicators(rows.format)]).astype(
        np.float32
    )


def _untested(check: str, reason: str) -> Finding:
    return Finding(
        check=check, section="Shortcuts", title=_KINDS[check].title, sentence=f"Not tested: {reason}."
    )


def _mask_trials(
    manifest: pd.DataFrame, thumbnails: Thumbnails, seed: int, workers: int
) -> Iterator[_Trial | Finding]:
    """With lung masks, or failing those with lesion masks. An empty mask is none."""
    for region in _MASKED:
        columns = ["lung_mask"] if region == "lung" else ["lesion_mask", "polygon"]
        rows = sample(manifest[(manifest[columns] != "").any(axis=1)], seed)

        def read(row: Any, region: str = region) -> np.ndarray:
            return views.widened_mask(row, region, SIDE)

        masks = dict(zip(rows.id, each(read, list(rows.itertuples()), workers, "reading masks"), strict=True))
        if len(rows) and len(rows := sample(rows[[masks[one].any() for one in rows.id]], seed)):
            stack = np.stack([masks[one] for one in rows.id])
            shape = _probe(rows, shrunk(stack, 32), seed)
            yield _Trial(f"outside_{region}", rows, _probe(rows, thumbnails[rows.id] * ~stack, seed), shape)
            yield _Trial(f"{region}_shape", rows, shape)
            return
    yield _untested("outside_lung", "it needs masks in two classes")


def _trials(
    manifest: pd.DataFrame, thumbnails: Thumbnails, seed: int, workers: int
) -> Iterator[_Trial | Finding]:
    rows = sample(manifest, seed)
    if rows.empty:
        yield _untested("border", f"shortcut checks need two classes with {FOLDS} independent images each")
        return
    yield _Trial("border", rows, _probe(rows, views.border(thumbnails[rows.id]), seed))
    yield from _mask_trials(manifest, thumbnails, seed, workers)
    yield _Trial("thumbnail", rows, _probe(rows, shrunk(thumbnails[rows.id], views.THUMBNAIL), seed))
    described = {name: _indicators(rows[name]) for name in ("origin", "view", "device")}
    for check, features in {"file_properties": _file_features(rows), **described}.items():
        if np.ptp(features, axis=0).any():
            yield _Trial(check, rows, _probe(rows, features, seed))
        else:
            is_given = check not in described or rows[check].any()
            yield _untested(check, "the same for every image" if is_given else "not recorded")


def _examples(trial: _Trial) -> list[list[Picture]]:
    """For each class, the images that the probe was surest of, as it saw them."""
    rows = trial.rows.assign(confidence=trial.result.confidence)
    rows = rows.sort_values(["burnt_in", "confidence"], ascending=[True, False]).drop_duplicates(
        ["label", "unit"]
    )
    view: Any = trial.check
    sets = [[Picture(id=one, view=view) for one in some.id[:_EXAMPLES]] for _, some in rows.groupby("label")]
    return sets[:_CLASSES_SHOWN]


def _tally(rows: pd.DataFrame, check: str) -> list[dict[str, str | int]]:
    """A row a class: how its files are stored, or how many of them have each value."""
    if check == "file_properties":
        return [
            {
                "Class": str(label),
                "Median size": f"{some.width.median():.0f} x {some.height.median():.0f}",
                "Square": f"{(some.width == some.height).mean():.0%}",
                "In colour": f"{some.color.mean():.0%}",
                "Commonest encoding": f"{some.format.mode()[0]} ({some.format.value_counts(True).max():.0%})",
            }
            for label, some in rows.groupby("label")
        ]
    values = rows[check].replace("", "not recorded")
    values = values.where(values.isin(values.value_counts().index[:_VALUES_SHOWN]), "all others")
    return [
        {"Class": label, **row} for label, row in pd.crosstab(rows.label, values).to_dict("index").items()
    ]


def _finding(trial: _Trial, p: float, total: int) -> Finding:
    kind, accuracy, chance = _KINDS[trial.check], trial.result.accuracy, 1 / trial.rows.label.nunique()
    sentence = f"From {kind.given}, balanced accuracy is {stated(accuracy)}, where chance is {chance:.0%}"
    sentence += f", on {len(trial.rows):,} of the images. " if len(trial.rows) < total else ". "
    telling = p < ALPHA and accuracy.value >= chance + MARGIN
    proves = "A stronger model, or more images, may find more."
    if p >= ALPHA:
        sentence += "Allowing for the number of checks, shuffled labels could do as well."
    elif not telling:
        sentence += f"That is better than chance, but by less than {100 * MARGIN:.0f} points."
    elif trial.control:
        telling = (accuracy - trial.control.accuracy).interval[0] > 0
        verdict = "more" if telling else "not clearly more"
        sentence += (
            f"That is {verdict} than the {trial.control.accuracy.value:.0%} from the mask's shape alone."
        )
        proves = (
            "The outline shows through, so the two cannot be told apart. It does not clear the surroundings."
        )
    is_picture = trial.check not in ("file_properties", "origin", "view", "device")
    return Finding(
        check=trial.check,
        section="Shortcuts",
        title=kind.title,
        sentence=sentence.strip(),
        proves=kind.proves if telling or not kind.can_flag else proves,
        flagged=bool(telling and kind.can_flag),
        **measured(accuracy),
        chance=chance,
        p=p,
        pictures=_examples(trial) if is_picture else [],
        table=[] if is_picture else _tally(trial.rows, trial.check),
    )


def shortcuts(manifest: pd.DataFrame, thumbnails: Thumbnails, seed: int, workers: int) -> list[Finding]:
    """`manifest.unit` numbers the groups. The p-values are adjusted over all probes by Holm's method."""
    trials = list(_trials(manifest, thumbnails, seed, workers))
    adjusted = holm([trial.result.p if isinstance(trial, _Trial) else np.nan for trial in trials])
    return [
        _finding(trial, p, len(manifest)) if isinstance(trial, _Trial) else trial
        for trial, p in zip(trials, adjusted, strict=True)
    ]

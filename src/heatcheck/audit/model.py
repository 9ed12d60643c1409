"""What a trained model leans on, from its stored logits and heatmap scores. No network runs here."""

from collections.abc import Sequence

import pandas as pd

from heatcheck.audit.findings import MARGIN, Finding, Picture, View, counted, measured, stated
from heatcheck.audit.probe import FOLDS, balanced_accuracy
from heatcheck.data.predictions import stored_logits
from heatcheck.stats.bootstrap import Bootstrap
from heatcheck.study.methods import CONTROLS

_BLANKED: dict[str, tuple[str, View]] = {"lung": ("lungs", "no_lung"), "lesion": ("lesion", "no_lesion")}
_HOLE = "The black patch keeps the region's outline, and the model never saw one in training."


def _blanking(
    region: str, blanked: pd.DataFrame, intact: pd.DataFrame, classes: Sequence[str], seed: int
) -> Finding:
    organ, view = _BLANKED[region]
    head: dict = {
        "check": f"{region}_blanked",
        "section": "The model",
        "title": f"Without the {organ}",
    }
    if len(blanked) < FOLDS:
        return Finding(**head, sentence=f"Not tested: fewer than {FOLDS} test images have a {region} mask.")
    intact = intact.set_index("id").loc[blanked.id]
    truth, bootstrap = intact.label.map(classes.index).to_numpy(), Bootstrap(intact.group, seed=seed)
    called = stored_logits(blanked).argmax(axis=1)
    before = balanced_accuracy(truth, stored_logits(intact).argmax(axis=1), bootstrap)
    after, chance = balanced_accuracy(truth, called, bootstrap), 1 / intact.label.nunique()
    sentence = f"With the {organ} blacked out in {counted(len(blanked), 'test image')}"
    if chance == 1:
        flagged = False
        sentence += f", all {classes[truth[0]]}, the model still calls {stated(after)} so, "
        sentence += f"against {before.value:.0%} intact."
        proves = "With one class this raises no flag, as a model may give that answer to any damaged image."
    else:
        sentence += (
            f", balanced accuracy goes from {before.value:.0%} to {stated(after)}; chance is {chance:.0%}."
        )
        # A lesion's place and size survive blanking and are real signs, so more must remain there.
        needed = max(MARGIN, (before.value - chance) / 2 if region == "lesion" else 0)
        flagged = bool(after.interval[0] > chance and after.value >= chance + needed)
        proves = (
            f"The model can tell the classes apart without the {organ}, so part of its score may be a "
            "shortcut."
            if flagged
            else f"That fits a model that needs the {organ}, but does not prove it."
        )
    still_right = intact[called == truth].groupby("label").head(2).groupby("label").groups.values()
    return Finding(
        **head,
        sentence=sentence,
        proves=f"{proves} {_HOLE}",
        flagged=flagged,
        **measured(after),
        chance=chance if chance < 1 else None,
        pictures=[[Picture(id=one, view=view, caption="still right") for one in ids] for ids in still_right][
            :6
        ],
    )


def _attribution(
    scores: pd.DataFrame, predictions: pd.DataFrame, titles: dict[str, str], seed: int
) -> Finding:
    head: dict = {
        "check": "attribution_outside",
        "section": "The model",
        "title": "Attribution outside the lungs",
    }
    scores = scores.reindex(columns=["id", "method", "lung_share_inside", "lung_ssim"])
    # A map without any evidence scores 0 throughout, and points neither inside nor outside.
    scores = scores[(scores.lung_share_inside != 0) | (scores.lung_ssim != 0)].dropna(
        subset="lung_share_inside"
    )
    groups = predictions.set_index("id").group
    outside = {
        str(method): Bootstrap(groups[some.id], seed=seed).mean(1 - some.lung_share_inside)
        for method, some in scores.groupby("method", sort=False)
    }
    ours = {method: share for method, share in outside.items() if method not in CONTROLS}
    if not ours:
        return Finding(**head, sentence="Not tested: no explained image has a lung mask.")
    best = min(ours, key=lambda method: ours[method].value)
    sentence = (
        f"{titles[best]}{', the method most inside the lungs,' * (len(ours) > 1)} puts {stated(ours[best])}"
    )
    sentence += " of its evidence outside the lung mask."
    unguided = outside["random"].value if "random" in outside else 0.5
    sentence += f" A random map puts {unguided:.0%} there." * ("random" in outside)
    return Finding(
        **head,
        sentence=sentence,
        proves="A flag means that most evidence lies outside, about as much as a random map's or more. "
        "Coarse maps spill over any outline, and a map shows what the model uses only if it is faithful.",
        flagged=bool(ours[best].interval[0] > 0.5 and ours[best].value > unguided - MARGIN),
        **measured(ours[best]),
        table=[
            {"Map": titles[method], "Outside the lungs": stated(share)} for method, share in outside.items()
        ],
    )


def model_findings(
    predictions: pd.DataFrame,
    blanked: pd.DataFrame,
    heatmap_scores: pd.DataFrame | None,
    titles: dict[str, str],
    classes: Sequence[str],
    seed: int = 0,
) -> list[Finding]:
    """From one model's predictions, the output of the blanking step, and its heatmap scores, if any."""
    tested = predictions[predictions.split == "test"]
    found = [
        _blanking(region, blanked[blanked.region == region], tested, classes, seed) for region in _BLANKED
    ]
    if heatmap_scores is None:
        return found
    return [*found, _attribution(heatmap_scores[heatmap_scores.id.isin(tested.id)], tested, titles, seed)]

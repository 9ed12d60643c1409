"""The explainers by name, for checking settings and titling tables without importing Keras."""

from collections.abc import Collection
from typing import NamedTuple

from heatcheck.errors import InputError
from heatcheck.study.base import unknown


class Method(NamedTuple):
    """`library` is what `engine="reference"` runs. A test keeps `options` equal to the explainer's own."""

    title: str
    work: str = ""
    options: tuple[str, ...] = ()
    library: str | None = None

    @property
    def accepted(self) -> set[str]:
        return {*self.options, "batch_size", *["engine"] * bool(self.library)}


METHODS = {
    "gradcam": Method("Grad-CAM", "Selvaraju et al. 2017", ("layer", "mapping"), "tf-keras-vis"),
    "gradcam_pp": Method("Grad-CAM++", "Chattopadhay et al. 2018", ("layer",), "tf-keras-vis"),
    "layercam": Method("LayerCAM", "Jiang et al. 2021", ("layer",), "tf-keras-vis"),
    "guided_gradcam": Method("Guided Grad-CAM", "Selvaraju et al. 2017", ("layer",)),
    "saliency": Method("Saliency", "Simonyan et al. 2014", (), "tf-keras-vis"),
    "smoothgrad": Method("SmoothGrad", "Smilkov et al. 2017", ("samples", "noise"), "tf-keras-vis"),
    "integrated_gradients": Method(
        "Integrated Gradients", "Sundararajan et al. 2017", ("baseline", "steps", "mapping")
    ),
    "deeplift": Method("DeepLIFT", "Shrikumar et al. 2017", ("baseline", "mapping")),
    "occlusion": Method("Occlusion", "Zeiler and Fergus 2014", ("patch", "stride", "baseline")),
    "lime": Method(
        "LIME",
        "Ribeiro et al. 2016",
        ("segments", "samples", "baseline", "surrogate", "penalty", "kernel_width"),
        "lime",
    ),
    "shap": Method("SHAP", "Lundberg and Lee 2017", ("segments", "samples", "baseline"), "shap"),
    "pli": Method("PLI", "Ennab and Mcheick 2025", ("rules",)),
    "pli_gradcam": Method("PLI with Grad-CAM", "Ennab and Mcheick 2025", ("rules", "layer")),
    "random": Method("Control: random"),
    "center": Method("Control: centre"),
    "edges": Method("Control: edges"),
}
CONTROLS = ("random", "center", "edges")
FITTED = ("pli", "pli_gradcam")  # These need rules fitted to the model.


def check_method(name: str, options: Collection[str] = ()) -> None:
    if name in CONTROLS:
        raise InputError(f"{name!r} is a control, and the controls are always included")
    if name not in METHODS:
        raise InputError(unknown("method", name, [method for method in METHODS if method not in CONTROLS]))
    for option in set(options) - METHODS[name].accepted:
        raise InputError(f"{name}: {unknown('option', option, sorted(METHODS[name].accepted))}")

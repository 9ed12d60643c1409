"""Each library's way to do each piece of work. An entry takes a subject and returns the call to time."""

from collections.abc import Callable

import numpy as np
import shap
import tensorflow as tf
from lime.lime_image import LimeImageExplainer
from sklearn.linear_model import Ridge
from subjects import Subject
from tf_keras_vis.gradcam import Gradcam
from tf_keras_vis.saliency import Saliency
from tf_keras_vis.utils.scores import CategoricalScore
from xplique import attributions, metrics

import heatcheck
from heatcheck.models.network import batches

Call = Callable[..., np.ndarray]
PATCH, SMOOTHGRAD_SAMPLES, PATH_STEPS, CURVE_STEPS = 16, 20, 32, 10
_OPTIONS = {
    "smoothgrad": {"samples": SMOOTHGRAD_SAMPLES},
    "integrated_gradients": {"steps": PATH_STEPS},
    "occlusion": {"patch": PATCH, "stride": PATCH},
}


def ours(work: str, subject: Subject) -> Call:
    common = {"target": subject.targets, "batch_size": subject.batch_size}
    if work == "curves":
        options = common | {"steps": CURVE_STEPS, "activation": "softmax"}
        return lambda: heatcheck.score(
            subject.model, subject.images, subject.images[..., 0], **options
        ).to_numpy()
    if work in ("lime", "shap"):
        common["segments"] = subject.labels
        return lambda samples, seed: heatcheck.explain(
            subject.model, subject.images, work, seed=seed, samples=samples, **common
        )[0]
    return lambda: heatcheck.explain(subject.model, subject.images, work, **common, **_OPTIONS.get(work, {}))


def _cosine_weights(image: tf.Tensor, kept: tf.Tensor, perturbed: tf.Tensor) -> tf.Tensor:
    """The lime package's weights, so that all three libraries fit the same surrogate."""
    return tf.exp(-(((1 - tf.sqrt(tf.reduce_mean(tf.cast(kept, tf.float32), axis=1))) / 0.25) ** 2) / 2)


def _xplique_surrogate(work: str, subject: Subject) -> Call:
    labels = tf.constant(subject.labels, tf.int32)
    options = {
        "batch_size": subject.batch_size,
        "map_to_interpret_space": lambda _: labels,
        "ref_value": np.zeros(3),
    }
    if work == "lime":
        options |= {"interpretable_model": Ridge(1.0), "similarity_kernel": _cosine_weights}
    explainer = {"lime": attributions.Lime, "shap": attributions.KernelShap}[work](subject.model, **options)

    def call(samples: int, seed: int) -> np.ndarray:
        """Xplique takes no seed; each call continues TensorFlow's random stream."""
        explainer.nb_samples = samples
        return explainer(subject.images, subject.one_hot).numpy()[0, ..., 0]

    return call


def xplique(work: str, subject: Subject) -> Call:
    model, size = subject.model, subject.batch_size
    if work in ("lime", "shap"):
        return _xplique_surrogate(work, subject)
    if work == "curves":
        arguments = model, subject.images, subject.one_hot, size
        curves = [
            kind(*arguments, steps=CURVE_STEPS, activation="softmax")
            for kind in (metrics.Deletion, metrics.Insertion)
        ]
        return lambda: np.array([curve(subject.images[..., :1]) for curve in curves])
    kind, options = {
        "gradcam": (attributions.GradCAM, {"conv_layer": subject.last_feature_map}),
        "saliency": (attributions.Saliency, {}),
        "smoothgrad": (attributions.SmoothGrad, {"nb_samples": SMOOTHGRAD_SAMPLES}),
        "integrated_gradients": (attributions.IntegratedGradients, {"steps": PATH_STEPS}),
        "occlusion": (attributions.Occlusion, {"patch_size": PATCH, "patch_stride": PATCH}),
    }[work]
    explainer = kind(model, batch_size=size, **options)
    return lambda: explainer(subject.images, subject.one_hot).numpy()[..., 0]


def tf_keras_vis(work: str, subject: Subject) -> Call:
    score = CategoricalScore(subject.targets.tolist())
    if work == "gradcam":
        gradcam, layer = Gradcam(subject.model), subject.last_feature_map
        return lambda: gradcam(score, subject.images, layer, seek_penultimate_conv_layer=False)
    saliency = Saliency(subject.model)
    return lambda: saliency(score, subject.images, smooth_samples=SMOOTHGRAD_SAMPLES * (work == "smoothgrad"))


def _compiled_logit(subject: Subject) -> Call:
    """lime and shap take any function, so they get a compiled one, and never a slow batch of one."""
    forward = tf.function(lambda x: subject.model(x)[:, subject.targets[0], None])
    return lambda x: forward(np.float32(x if len(x) > 1 else [x[0], x[0]])).numpy()[: len(x)]


def lime_package(work: str, subject: Subject) -> Call:
    logit, labels = _compiled_logit(subject), subject.labels

    def call(samples: int, seed: int) -> np.ndarray:
        explanation = LimeImageExplainer(random_state=seed).explain_instance(
            subject.images[0],
            logit,
            top_labels=1,
            hide_color=0,
            num_samples=samples,
            batch_size=subject.batch_size,
            segmentation_fn=lambda _: labels,
        )
        return np.array([weight for _, weight in sorted(explanation.local_exp[0])])[labels]

    return call


def shap_package(work: str, subject: Subject) -> Call:
    logit, labels = _compiled_logit(subject), subject.labels
    players = labels.max() + 1

    def game(kept: np.ndarray) -> np.ndarray:
        parts = batches(len(kept), subject.batch_size)
        return np.concatenate(
            [logit(np.float32(kept[part])[:, labels, None] * subject.images) for part in parts]
        )[:, 0]

    def call(samples: int, seed: int) -> np.ndarray:
        np.random.seed(seed)  # noqa: NPY002
        explainer = shap.KernelExplainer(game, np.zeros((1, players)))
        return explainer.shap_values(np.ones(players), nsamples=samples, l1_reg=False, silent=True)[labels]

    return call


PEERS = {"Xplique": xplique, "tf-keras-vis": tf_keras_vis, "lime": lime_package, "shap": shap_package}

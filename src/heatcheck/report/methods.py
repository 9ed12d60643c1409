"""What a study did, as a paragraph that a paper can take, and the works that it cites."""

from heatcheck.files import read_json
from heatcheck.report.results import Results
from heatcheck.report.stored import STRATEGIES
from heatcheck.report.tables.setup import described
from heatcheck.study.methods import METHODS

WORKS = {
    "Adebayo et al. 2018": "Sanity Checks for Saliency Maps",
    "Chattopadhay et al. 2018": "Grad-CAM++: Generalized Gradient-Based Visual Explanations for Deep "
    "Convolutional Networks",
    "Ennab and Mcheick 2025": "Machine Learning and Knowledge Extraction 7(1):12",
    "Guo et al. 2017": "On Calibration of Modern Neural Networks",
    "He et al. 2016": "Deep Residual Learning for Image Recognition",
    "Holm 1979": "A Simple Sequentially Rejective Multiple Test Procedure",
    "Jiang et al. 2021": "LayerCAM: Exploring Hierarchical Class Activation Maps for Localization",
    "Lundberg and Lee 2017": "A Unified Approach to Interpreting Model Predictions",
    "Petsiuk et al. 2018": "RISE: Randomized Input Sampling for Explanation of Black-box Models",
    "Ribeiro et al. 2016": '"Why Should I Trust You?": Explaining the Predictions of Any Classifier',
    "Selvaraju et al. 2017": "Grad-CAM: Visual Explanations from Deep Networks via Gradient-Based "
    "Localization",
    "Shrikumar et al. 2017": "Learning Important Features Through Propagating Activation Differences",
    "Simonyan and Zisserman 2015": "Very Deep Convolutional Networks for Large-Scale Image Recognition",
    "Simonyan et al. 2014": "Deep Inside Convolutional Networks: Visualising Image Classification Models "
    "and Saliency Maps",
    "Smilkov et al. 2017": "SmoothGrad: Removing Noise by Adding Noise",
    "Sundararajan et al. 2017": "Axiomatic Attribution for Deep Networks",
    "Tan and Le 2019": "EfficientNet: Rethinking Model Scaling for Convolutional Neural Networks",
    "Youden 1950": "Index for Rating Diagnostic Tests",
    "Zeiler and Fergus 2014": "Visualizing and Understanding Convolutional Networks",
}  # fmt: skip
_FAMILIES = {
    "resnet": "He et al. 2016",
    "vgg": "Simonyan and Zisserman 2015",
    "efficientnet": "Tan and Le 2019",
}


def _images(results: Results, name: str) -> str:
    facts, data = read_json(results.folder.provenance(name)), results.study.data[name]
    rows = results.images(name).query("split != 'unused'")
    own = (results.read(results.folder.manifest(name)).split != "").any()
    counts = ", ".join(f"{(rows.label == label).sum():,} {label}" for label in data.classes)
    origin = f" of {facts['title']} ({facts['credit']})" if "title" in facts else ""
    sizes = rows.split.value_counts()
    parts = (
        f"{data.split.folds} cross-validation folds, with {data.split.validation:.0%} of each training set "
        f"for validation"
        if data.split.folds
        else f"{sizes['train']:,} training, {sizes['validation']:,} validation and {sizes['test']:,} test "
        f"images"
    )
    return (
        f"We used {len(rows):,} {'synthetic ' * bool(data.phantom)}images{origin} ({counts}; SHA-256 of "
        f"pixels and labels {facts['pixels_sha256'][:16]}), in "
        f"{parts}{', keeping the split that came with them' * bool(own)}. The unit of splits, intervals and "
        f"tests was the {results.unit(name)}."
    )


def _model(results: Results, name: str) -> str:
    model = results.study.models[name]
    facts, trunk, training = described(model), model.trunk, model.training
    source = "".join(f" ({work})" for family, work in _FAMILIES.items() if facts["Trunk"].startswith(family))
    start = f"the ImageNet weights timm/{trunk.weights}" if trunk.weights else "random weights"
    network = (
        f"a {facts['Trunk']} network{source} from {start}" if trunk.architecture != "none" else "a perceptron"
    )
    layers = {"all": "All its layers were", "none": "Only its head was"}.get(trunk.tune)
    extras = [
        *[f"stopping after {training.patience} epochs without a better validation {training.monitor}"]
        * bool(training.patience),
        *[f"augmentation by {facts['Augmentation']}"] * bool(training.augmentation),
        *[f"classes balanced ({STRATEGIES[model.balancing[0]]})"] * (model.balancing[0] != "none"),
    ]
    return (
        f"The model {results.title(name)} was {network}, given {facts['Sees']} ({facts['Input']}). "
        f"{layers or f'Its layers from {trunk.tune} on were'} trained for at most {training.epochs} epochs "
        f"in batches of {training.batch_size}, with " + "; ".join([facts["Learning rate"], *extras]) + "."
    )


def _heatmaps(results: Results, models: list[str]) -> str:
    study = results.study
    used = {study.explainers(model)[name].method for model in models for name in results.methods(model)}
    if not (used and study.heatmaps):
        return ""
    methods = ", ".join(f"{one.title} ({one.work})" for name, one in METHODS.items() if name in used)
    curves = {"deletion", "insertion"} & set(study.heatmaps.faithfulness)
    return (
        f"Heatmaps by {methods} were compared with a random map, a centred blob and an edge detector in "
        f"paired t-tests{', under deletion and insertion of pixels (Petsiuk et al. 2018)' * bool(curves)}."
        + " They were also compared with those of a re-initialised network (Adebayo et al. 2018)."
        * ("sanity_weights" in study.heatmaps.properties)
    )


def paragraph(results: Results, computation: str) -> str:
    study, models = results.study, results.study.summarised
    sentences = [
        *(_images(results, name) for name in dict.fromkeys(map(study.data_of, models))),
        *(_model(results, name) for name in models),
        "Probabilities were scaled by a temperature (Guo et al. 2017), and thresholds chosen by Youden's "
        "index (Youden 1950), both on validation images. No choice saw a test image.",
        _heatmaps(results, models),
        f"The 95% intervals come from {study.resamples:,} resamples of whole units, and p-values were "
        "adjusted within each table (Holm 1979).",
        computation,
    ]
    return " ".join(filter(None, sentences))


def references(text: str) -> dict[str, str]:
    return {work: title for work, title in WORKS.items() if work in text}

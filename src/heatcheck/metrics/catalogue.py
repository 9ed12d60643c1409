"""The heatmap metrics by name, for tables and rankings. This module does not import Keras."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    title: str
    higher_is_better: bool | None  # None: the metric describes or gates a method, and does not rank it.
    family: str

    @property
    def needs_mask(self) -> bool:
        return self.family == "localisation"

    @property
    def needs_method(self) -> bool:
        """Whether the metric explains again, and so must be told `method=`."""
        return self.family in ("continuity", "sanity", "consistency")


METRICS = {
    "deletion": Metric("Deletion AUC", False, "faithfulness"),
    "insertion": Metric("Insertion AUC", True, "faithfulness"),
    "deletion_correlation": Metric("Deletion Correlation", True, "faithfulness"),
    "insertion_correlation": Metric("Insertion Correlation", True, "faithfulness"),
    "average_drop": Metric("Average Drop", False, "faithfulness"),
    "increase_in_confidence": Metric("Increase in Confidence", True, "faithfulness"),
    "road": Metric("ROAD", False, "faithfulness"),
    "completeness_gap": Metric("Completeness gap", False, "faithfulness"),
    "sparsity": Metric("Sparsity", None, "shape"),
    "empty": Metric("Empty map", None, "shape"),
    "iou": Metric("IoU", True, "localisation"),
    "dice": Metric("Dice", True, "localisation"),
    "ssim": Metric("SSIM with the mask", True, "localisation"),
    "hit_rate": Metric("Hit rate", True, "localisation"),
    "share_inside": Metric("Share inside the mask", True, "localisation"),
    "share_outside": Metric("Share outside the mask", False, "localisation"),
    "density_inside": Metric("Density inside", None, "localisation"),
    "density_boundary": Metric("Density on the boundary", None, "localisation"),
    "density_outside": Metric("Density outside", None, "localisation"),
    "continuity_ssim": Metric("Continuity SSIM", True, "continuity"),
    "continuity_mse": Metric("Continuity MSE", False, "continuity"),
    "lipschitz": Metric("Lipschitz estimate", False, "continuity"),
    "max_sensitivity": Metric("Max-sensitivity", False, "continuity"),
    "sanity_weights": Metric("Similarity with random weights", None, "sanity"),
    "sanity_class": Metric("Similarity to another class's map", None, "sanity"),
    "coherence": Metric("Similarity under another seed", True, "consistency"),
    "invariance": Metric("Similarity on an equivalent network", True, "consistency"),
}
# A study also stores what a map cost, and how much of a texture model's attribution reached no pixel.
STORED = METRICS | {
    "seconds": Metric("Seconds a map", False, "cost"),
    "residual": Metric("Share on empty cells", None, "cost"),
}
YES_OR_NO = ("hit_rate", "empty", "increase_in_confidence")


def of_family(*families: str) -> list[str]:
    return [name for name, metric in STORED.items() if metric.family in families]

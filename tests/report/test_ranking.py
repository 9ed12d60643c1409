import numpy as np
import pandas as pd
import pytest

from heatcheck.report.ranking import Ranking


def ranking(count=40, **methods):
    """Each method is (its lead under deletion, insertion and ROAD, its similarity with random weights)."""
    rng, parts = np.random.default_rng(0), []
    for name, (*leads, similarity) in (
        methods | dict.fromkeys(["random", "center", "edges"], (0, 0, 0, 0))
    ).items():
        noise = rng.normal(0, 0.02, (count, 3))
        values = 0.5 + np.multiply(leads, [-1, 1, -1]) + noise - noise.mean(axis=0)
        part = pd.DataFrame(values, columns=["deletion", "insertion", "road"]).reset_index(names="id")
        parts.append(part.assign(method=name, empty=0, sanity_weights=similarity, sanity_class=0))
    return Ranking(pd.concat(parts), np.arange(count))


@pytest.mark.parametrize(
    ("methods", "winner"),
    [
        ({"gradcam": (0.1, 0.1, 0.1, 0), "lime": (0.2, 0.2, 0, 0)}, "lime"),
        (
            {"gradcam": (0.1, 0.1, 0.1, 0), "occlusion": (0.4, 0.1, 0.1, 0)},
            None,
        ),  # leads on its own fill only
        ({"gradcam": (0.1, 0.1, 0.1, 0), "guided_gradcam": (0.3, 0.3, 0.3, 0.95)}, "gradcam"),
        ({"gradcam": (0.1, 0, 0, 0)}, None),
        ({"gradcam": (0.1, 0.1, 0, -0.95)}, None),
    ],
)
def test_a_winner_is_sane_and_leads_twice(methods, winner):
    ranked = ranking(**methods)
    assert ranked.winner == winner
    assert ranked.summary().startswith("No clear winner") == (winner is None)


def test_one_image_ranks_nothing():
    ranked = ranking(count=1, gradcam=(0.3, 0.3, 0.3, 0))
    assert ranked.winner is None
    assert ranked.table().cells[0][0] == "Grad-CAM"

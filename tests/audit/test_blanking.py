import keras
import numpy as np
from PIL import Image

from heatcheck.audit.model import model_findings
from heatcheck.data.manifest import complete
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.files import read_csv, write_csv
from heatcheck.steps.blanking import blanked_logits


def test_the_mean_of_a_white_image_falls_by_the_area_of_each_region(tmp_path):
    Image.fromarray(np.repeat([[255, 0]], 8, axis=1).repeat(16, axis=0).astype(np.uint8)).save(
        tmp_path / "m.png"
    )
    rows = complete(
        [
            {"image": "0", "label": "a", "lung_mask": str(tmp_path / "m.png")},
            {"image": "1", "label": "b", "boxes": "[[0, 0, 8, 8]]"},
            {"image": "2", "label": "b"},
        ]
    ).assign(id=range(3), height=16, width=16)
    mean = keras.Sequential([keras.Input((8, 8, 1)), keras.layers.GlobalAveragePooling2D()])
    given = mean.predict_on_batch, Preprocessing(8, 8, 1), np.ones((3, 8, 8, 1), np.float32).__getitem__
    assert blanked_logits(*given, rows, 0).to_numpy().tolist() == [[0, "lung", 0.5], [1, "lesion", 0.75]]

    write_csv(tmp_path / "none.csv", blanked_logits(*given, rows[2:], 0))
    found = model_findings(rows.assign(split="test"), read_csv(tmp_path / "none.csv"), None, {}, ["a", "b"])
    assert [one.value for one in found] == [None, None]

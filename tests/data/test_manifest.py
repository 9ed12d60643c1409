import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from heatcheck.data.inspection import inspect
from heatcheck.data.manifest import from_table, select
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_mask
from heatcheck.data.sources import read_copy
from heatcheck.errors import InputError
from heatcheck.files import read_csv, write_csv

CLEAN = "image,label,patient_id\na/1.png,Normal,007\na/2.png,COVID,7\na/3.png,COVID,\n"


def table(folder, text, name="manifest.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace("/", "\\"),
        "Chest study, March\n\n" + CLEAN.replace("007\n", "007\n,,\n\n"),
        CLEAN.replace("image,label,patient_id", " Image ,LABEL,Patient ID"),
        CLEAN.replace("COVID,\n", "COVID,N/A\n"),
        CLEAN.replace("COVID,\n", "COVID\n"),
        CLEAN.replace("007\n", "007\nimage,label,patient_id\n"),
        'notes,label,image,patient_id\n"x,\ny",COVID,a/3.png,\n,Normal,a/1.png,007\n,COVID,a/2.png,7\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    clean = from_table(table(tmp_path, CLEAN))
    assert list(clean.patient_id) == ["007", "7", ""]
    pd.testing.assert_frame_equal(from_table(table(tmp_path, text)), clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("picture,kind\n1.png,a\n", "no header row with the columns image, label"),
        (CLEAN + "a/1.png,COVID,\n", "line 5.*second time"),
        (CLEAN + "a/4.png,,\n", "line 5.*no label"),
        (CLEAN + "a/4.png,COVID,1,2\n", "line 5: more cells"),
        ("image;label;x;y;w;h\n1.png;a;1.5;0;1,200;9\n", "line 2: '1,200' could be thousands"),
        ("image;label;x;y;w;h\n1.png;a;1,5;0;1.200;9\n", "line 2: '1.200' could be thousands"),
        ("image,class,diagnosis\n1.png,a,b\n", "'class' or 'diagnosis' could be the label"),
        ("image,label,patient\n1.png,a,p\n1.png,a,q\n", "line 3.*another patient_id"),
        ("image,label,Label\n", "two columns"),
        ("image,label,split\n1.png,a,train\n2.png,a,holdout\n", "line 3: split is 'holdout'"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_table(table(tmp_path, text))


def test_selection_ignores_case_and_keeps_proportions():
    rows = pd.DataFrame({"label": ["covid"] * 30 + ["COVID."] * 10 + ["Normal"] * 60 + ["other"] * 5})
    assert select(rows, ["COVID", "Normal"], 50, 0).label.value_counts().to_dict() == {
        "Normal": 30,
        "COVID": 20,
    }
    with pytest.raises(InputError, match=r"No image is labelled 'Viral'.*'Normal'"):
        select(rows, ["COVID", "Viral"], None, 0)


def test_boxes_become_a_mask_on_the_network_grid(tmp_path):
    table(tmp_path, "image;x;y;width;height\na/2.png;10,0;20;20;10\na/2.png;-4;0;8;2\n", "lesion_boxes.csv")
    row = next(from_table(table(tmp_path, CLEAN)).iloc[1:].assign(height=40, width=40).itertuples())
    expected = np.zeros((20, 20), bool)
    expected[10:15, 5:15] = expected[:1, :2] = True
    np.testing.assert_array_equal(region_mask(row, "box", Preprocessing(20, 20, 1)), expected)


def test_all_unreadable_files_are_listed_at_once(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "good.png")
    (tmp_path / "text.png").write_text("no picture")
    rows = from_table(
        table(tmp_path, "image,label,lung_mask\ngood.png,a,lost.png\ntext.png,a,\ngone.png,b,\n")
    )
    with pytest.raises(InputError, match=r"(?s)3 of the files.*gone.png.*lost.png.*text.png"):
        inspect(rows, 2)


def test_rsna_layout(tmp_path):
    (root := tmp_path / "unzipped").mkdir()
    table(
        root,
        "patientId,x,y,width,height,Target\np,1,2,3,4,1\np,5,6,7,8,1\nq,,,,,0\n",
        "stage_2_train_labels.csv",
    )
    table(
        root, "patientId,class\np,Lung Opacity\np,Lung Opacity\nq,Normal\n", "stage_2_detailed_class_info.csv"
    )
    rows = read_copy(tmp_path, "rsna")
    assert list(rows.image) == [str(root / f"stage_2_train_images/{name}.dcm") for name in "pq"]
    assert list(rows.label) == ["Lung Opacity", "Normal"]
    assert (json.loads(rows.boxes[0]), rows.boxes[1]) == ([[1, 2, 3, 4], [5, 6, 7, 8]], "")


def test_chexpert_layout_keeps_uncertain_and_lateral_views_out_of_the_classes(tmp_path):
    cells = ["Frontal,1.0,", "Frontal,,1.0", "Frontal,,-1.0", "Frontal,,", "Lateral,,1.0"]
    lines = [f"CheXpert-v1.0/train/patient0000{i}/study1/view1.jpg,{row}" for i, row in enumerate(cells)]
    table(tmp_path, "\n".join(["Path,Frontal/Lateral,No Finding,Lung Opacity", *lines]), "train.csv")
    rows = read_copy(tmp_path, "chexpert")
    assert list(rows.label) == ["No Finding", "Lung Opacity", "Other", "Other"]
    assert rows.loc[1, ["image", "patient_id"]].tolist() == [
        str(tmp_path / "train/patient00001/study1/view1.jpg"),
        "patient00001",
    ]


def test_real_radiography_layout_equals_its_table(real_data):
    by_table = read_copy(real_data / "cxr_radiography", "radiography")
    by_layout = read_copy(real_data / "cxr_radiography/COVID-19_Radiography_Dataset", "radiography")
    columns = ["image", "label", "lung_mask"]
    pd.testing.assert_frame_equal(by_layout[columns], by_table[columns])
    assert (len(by_table), (by_table.boxes != "").sum()) == (1702, 267)


@given(
    st.lists(st.sampled_from(["007", "NA", "=1+1", "'", "-2", "@x"]) | st.text("a1=+'\", \t;é"), min_size=1)
)
def test_stored_text_comes_back_and_is_never_a_formula(tmp_path_factory, labels):
    path = tmp_path_factory.mktemp("csv") / "rows.csv"
    write_csv(path, pd.DataFrame({"id": range(len(labels)), "label": labels}))
    assert list(read_csv(path).label) == labels
    assert not pd.read_csv(path, dtype=str, keep_default_na=False).label.str.match(r"[=+\-@\t]").any()

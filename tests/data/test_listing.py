import json
from pathlib import Path

import numpy as np
import openpyxl
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from heatcheck.data.images import read_mask
from heatcheck.data.inspection import inspect
from heatcheck.data.listing import list_images
from heatcheck.data.manifest import from_table
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading


def files(root, names, pixels=None):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.eye(8, dtype=np.uint8) * 255 if pixels is None else pixels).save(
            root / name, "PNG"
        )
    return root


def table(root, text, name="labels.csv"):
    (root / name).write_text(text)
    return root / name


def seen(path, columns="label", **reading):
    """Each row as one string, with paths from the data's folder."""
    root = path if path.is_dir() else path.parent
    rows = list_images(path, Reading(**reading)).rows[["image", *columns.split()]]
    return [" ".join(row).replace(f"{root}/", "").strip() for row in rows.to_numpy()]


def test_class_folders_under_a_split_among_clutter(tmp_path):
    files(tmp_path, "x/Train/a/1.png x/Train/b/2.PNG x/val/a/3.jpg x/test_set/b/images/4.png x/preview.png")
    files(
        tmp_path, "x/Train/a/._1.png x/.DS_Store __MACOSX/x/a/1.png x/Train/a/Thumbs.db x/out/figures/f.png"
    )
    (tmp_path / "x/out/.snakemake").mkdir()
    assert seen(tmp_path, "label split") == [
        "x/Train/a/1.png a train",
        "x/Train/b/2.PNG b train",
        "x/test_set/b/images/4.png b test",
        "x/val/a/3.jpg a validation",
    ]
    assert "preview.png" in list_images(tmp_path).notes[0]


@pytest.mark.parametrize(
    ("image", "mask", "column"),
    [
        ("{}/images/1.png", "{}/masks/1.png", "lesion_mask"),
        ("images/{}/1.jpg", "Lung Masks/{}/1.png", "lung_mask"),
        ("{}/1.png", "{}/1_mask.png", "lesion_mask"),
        ("{}/1.png", "{}/1_lung_mask.png", "lung_mask"),
        ("{}/img_1.png", "{}/mask_1.png", "lesion_mask"),
        ("train/{}/1.png", "GT/train/{}/1_gt.png", "lesion_mask"),
    ],
)
def test_masks_go_to_their_images_and_are_never_images(tmp_path, image, mask, column):
    files(tmp_path, " ".join(image.format(label) for label in "ab"))
    (tmp_path / mask.format("b")).parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 8)).save(tmp_path / mask.format("b"))
    expected = [image.format("a") + " a", f"{image} b {mask}".format("b", "b")]
    assert seen(tmp_path, f"label {column}") == expected
    table(tmp_path, "image,label\n" + "".join(f"{image.format(label)},{label}\n" for label in "ab"))
    assert seen(tmp_path, f"label {column}") == expected


def test_two_masks_of_one_image_join_and_two_lungs_are_recognised(tmp_path):
    left = np.zeros((20, 20), np.uint8)
    left[4:16, 2:8] = 1
    files(tmp_path, "a/1.png b/2.png")
    files(tmp_path, "a/1_mask.png", left)
    files(tmp_path, "a/1_mask_1.png", left[:, ::-1])
    np.testing.assert_array_equal(read_mask(list_images(tmp_path).rows.lesion_mask[0]), left | left[:, ::-1])
    (tmp_path / "a/1_mask_1.png").unlink()
    files(tmp_path, "a/1_mask.png", left | left[:, ::-1])
    assert seen(tmp_path, "lung_mask")[0] == "a/1.png a/1_mask.png"
    assert seen(tmp_path, "lung_mask", masks="lesion")[0] == "a/1.png"


def test_a_mask_is_not_given_to_a_namesake(tmp_path):
    files(tmp_path, "a/1.png b/2.png masks/b/1.png")
    assert seen(tmp_path, "lesion_mask") == ["a/1.png", "b/2.png"]
    with pytest.raises(InputError, match="could be the mask of"):
        list_images(files(tmp_path, "a/2.png masks/2.png"))


def test_two_levels_are_patients_or_a_question(tmp_path):
    files(tmp_path / "p", "a/p1/1.png a/p2/1.png a/p3/1.png b/p4/1.png b/p5/1.png b/p6/1.png")
    assert seen(tmp_path / "p", "label patient_id")[-1] == "b/p6/1.png b p6"
    sites = files(tmp_path / "s", "north/a/1.png north/b/2.png south/a/3.png south/b/p9_4.png")
    with pytest.raises(InputError, match="either could be the class"):
        list_images(sites)
    reading = {"levels": ["origin", "label"], "origins": ["South"], "patients": r"(p\d+)_"}
    assert seen(sites, "label origin patient_id", **reading) == [
        "south/a/3.png a south",
        "south/b/p9_4.png b south p9",
    ]


@pytest.mark.parametrize(
    "cell", ["scans/007.png", "007.png", "007", "7", "007.PNG", "D:\\work\\scans\\007.png", '"=""007"""']
)
def test_a_row_finds_its_file(tmp_path, cell):
    files(tmp_path, "scans/007.png scans/8.png")
    assert seen(table(tmp_path, f"File name,Diagnosis\n{cell},a\n8,b\n")) == [
        "scans/007.png a",
        "scans/8.png b",
    ]


def test_rows_without_an_image_and_images_without_a_row(tmp_path):
    files(tmp_path, "a/1.png a/2.png b/3.png b/4.png")
    path = table(tmp_path, "image,label\na/1.png,a\nb/2.png,b\nb/3.png,b\nb/04.png,b\n")
    with pytest.raises(InputError, match=r"(?s)line 3: .*b/2.png' does not exist.*line 5.*missing=skip"):
        list_images(path)
    found = list_images(path, Reading(missing="skip"))
    assert (len(found.rows), len(found.absent)) == (2, 2)
    assert [Path(one).name for one in found.unlisted] == ["2.png", "4.png"]
    with pytest.raises(InputError, match=r"line 2: '1' could be .*a/1.png or .*b/1.png"):
        list_images(table(files(tmp_path, "b/1.png"), "image,label\n1,a\n"))


def test_a_workbook_reads_like_its_text(tmp_path):
    files(tmp_path, "1.png 2.png")
    book = openpyxl.Workbook()
    book.active.append(["Notes", "none"])
    sheet = book.create_sheet("Cases")
    for row in (["Chest study"], [], ["Image", "Class", "Patient ID"], [1, 0, 7], [], [2.0, 1.0, "7"]):
        sheet.append(row)
    sheet["C4"].number_format = "000"
    book.save(tmp_path / "cases.xlsx")
    assert seen(tmp_path, "label patient_id") == ["1.png 0 007", "2.png 1 7"]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "cases.xlsx")
    with pytest.raises(InputError, match="sheets Cases, Cases Copy"):
        list_images(tmp_path)
    assert len(seen(tmp_path, sheet="Cases")) == 2


def test_tables_for_training_and_test_and_a_table_without_labels(tmp_path):
    files(tmp_path, "a/1.png b/2.png")
    assert (
        seen(table(tmp_path, "file,subject\n1,x\n2,y\n", "ids.txt"), "label patient_id")[1] == "b/2.png b y"
    )
    table(tmp_path, "image,label\n1,u\n", "train.csv")
    table(tmp_path, "image,label\n2,v\n", "test.csv")
    assert seen(tmp_path, "label split") == ["a/1.png u train", "b/2.png v test"]


@pytest.mark.parametrize(
    "text",
    [
        "image,Mass,Effusion\n1,1.0,1\n2,0,1\n3,-1,0\n4,,0\n",
        "image,Finding Labels\n1,Effusion|Mass\n2,Effusion\n3,Mass?\n4,\n",
        "image,label\n1,Effusion\n1,mass\n2,Effusion\n3,uncertain\n4,N/A\n",
    ],
)
def test_several_findings_need_one_named_and_doubt_explained(tmp_path, text):
    path = table(files(tmp_path, "1.png 2.png 3.png 4.png"), text)
    with pytest.raises(InputError, match="Name one finding"):
        list_images(path)
    with pytest.raises(InputError, match=r"(?s)line \d: .*3.png' has an uncertain label.*uncertain=skip"):
        seen(path, finding="Mass")
    with pytest.raises(InputError, match=r"4.png' has no label"):
        seen(path, finding="Mass", uncertain="skip")
    expected = ["1.png Mass", "2.png no Mass", "3.png Mass", "4.png no Mass"]
    assert seen(path, finding="Mass", uncertain="positive", blank="negative") == expected
    assert seen(path, finding="Mass", uncertain="skip", blank="skip") == expected[:2]
    with pytest.raises(InputError, match=r"unknown finding 'Mas'.*ass"):
        seen(path, finding="Mas")


def test_minus_one_is_a_class_only_without_zero_and_spellings_join(tmp_path):
    assert list(from_table(table(tmp_path, "image,label\n1,-1\n2,1\n3,1.0\n")).label) == ["-1", "1", "1"]
    with pytest.raises(InputError, match=r"line 2.*uncertain"):
        from_table(table(tmp_path, "image,label\n1,-1\n2,1\n3,0\n"))


@given(st.permutations(["1,a,p,0,0,4,2", "1,A,,1,1,2,2", "2,b,q,,,,", "3,a,q,,,,"]))
def test_rows_of_boxes_join_in_any_order(tmp_path_factory, lines):
    text = "\n".join(["image,label,patient,xmin,ymin,xmax,ymax", *lines])
    rows = from_table(table(tmp_path_factory.mktemp("boxes"), text))
    assert list(rows.label + rows.patient_id) == ["ap", "bq", "aq"]
    assert sorted(json.loads(rows.boxes[0])) == [[0, 0, 4, 2], [1, 1, 1, 1]]


@pytest.mark.parametrize("points", ["1 2 3 4 5 6.5", "1,2 3,4 5,6.5", "[[1, 2], [3, 4], [5, 6.5]]"])
def test_polygons(tmp_path, points):
    rows = from_table(table(tmp_path, f'image,label,polygon\n1,a,"{points}"\n2,b,\n'))
    assert (json.loads(rows.polygon[0]), rows.polygon[1]) == ([[1, 2], [3, 4], [5, 6.5]], "")
    with pytest.raises(InputError, match="line 2: the polygon"):
        from_table(table(tmp_path, f'image,label,polygon\n1,a,"{points} 7"\n'))


@pytest.mark.parametrize(
    ("ids", "patients"),
    [
        (["007", "007", "7", "8"], ["007", "007", "7", "8"]),
        (["X", "X", "X", "X"], ["", "", "", ""]),
        (["", "ANONYMOUS", "1", "2"], ["", "", "1", "2"]),
    ],
)
def test_dicom_headers(tmp_path, ids, patients):
    for index, patient in enumerate(ids):
        file = pydicom.Dataset()
        file.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
        file.set_pixel_data(np.full((4, 4), index, np.uint8), "MONOCHROME2", 8)
        file.PatientID, file.ViewPosition, file.Manufacturer = patient, "PA", "Acme"
        file.BurnedInAnnotation = "YES" if index == 1 else "NO"
        (tmp_path / "ab"[index // 2]).mkdir(exist_ok=True)
        file.save_as(tmp_path / "ab"[index // 2] / f"1.2.{index}", enforce_file_format=True)
    rows, _ = inspect(list_images(tmp_path).rows, 1)
    assert list(rows.patient_id) == patients
    assert list(rows.burnt_in) == [False, True, False, False]
    assert set(rows.view + rows.device) == {"PAAcme"}


def test_real_folders_equal_their_table(real_data, tmp_path):
    for name in ("images", "lesion_masks"):
        (tmp_path / name).symlink_to(real_data / "ovarian_ultrasound" / name)
    by_table = seen(real_data / "ovarian_ultrasound", "label lesion_mask")
    assert seen(tmp_path, "label lesion_mask") == by_table

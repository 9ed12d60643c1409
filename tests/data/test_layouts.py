from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image

from heatcheck.data.images import read_image, read_mask
from heatcheck.data.sources import read_copy
from heatcheck.errors import InputError


def put(folder, *names):
    """Pictures that are black but for one pixel, whose column is the name's position."""
    for index, name in enumerate(names):
        pixels = np.zeros((4, 16), np.uint8)
        pixels[0, index] = 255
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)


def listed(folder, source, *columns):
    """Each image's name and cells. A mask is given as its white columns."""

    def shown(column, cell):
        return np.flatnonzero(read_mask(cell)).tolist() if cell and column.endswith("mask") else cell

    rows = read_copy(folder, source).to_dict("records")
    return {Path(row["image"]).name: [shown(column, row[column]) for column in columns] for row in rows}


def test_sait_at_the_depth_of_its_publishers_archive(tmp_path):
    labels = ["COVID-19", "Normal", "Pneumonia-Bacterial", "Pneumonia-Viral"]
    root = tmp_path / "download/Full title/Curated X-Ray Dataset/Curated X-Ray Dataset"
    put(root, *(f"{label}/{label} (1).jpg" for label in labels), "Normal/._Normal (1).jpg", "cover.png")
    assert listed(tmp_path, "sait", "label", "group") == {f"{label} (1).jpg": [label, ""] for label in labels}


def test_sars_cov_2(tmp_path):
    put(tmp_path, "COVID/Covid (1).png", "non-COVID/Non-Covid (1).png")
    assert listed(tmp_path, "sars_cov_2", "label") == {
        "Covid (1).png": ["COVID"],
        "Non-Covid (1).png": ["non-COVID"],
    }


def test_covid_qu_ex_reads_only_the_infection_part(tmp_path):
    kinds = ("images", "lung masks", "infection masks")
    names = [f"Train/COVID-19/{kind}/sub-S012_ses-E1.png" for kind in kinds]
    names += [f"Test/Non-COVID/{kind}/non_COVID (1).png" for kind in kinds]
    put(tmp_path / "Infection Segmentation Data/Infection Segmentation Data", *names)
    put(tmp_path / "Lung Segmentation Data/Lung Segmentation Data", "Train/COVID-19/images/covid_1.png")
    assert listed(tmp_path, "covid_qu_ex", "label", "patient_id", "split", "lung_mask", "lesion_mask") == {
        "sub-S012_ses-E1.png": ["COVID", "sub-s012", "", [1], [2]],
        "non_COVID (1).png": ["Non-COVID", "", "", [4], ""],
    }


def test_covid_lesions(tmp_path):
    put(tmp_path, "images/1.jpg", "images/10.jpg", "lesion_masks/10.png", "lesion_masks/1.png")
    assert listed(tmp_path, "covid_lesions", "label", "lesion_mask") == {
        "1.jpg": ["COVID", [3]],
        "10.jpg": ["COVID", [2]],
    }


@pytest.mark.parametrize(
    ("images", "mask"),
    [("", "Benign/a_mask.png"), ("", "masks/Benign/a.png"), ("images/", "masks/Benign/a.png")],
)
def test_ovarian_ct_with_masks_and_groups(tmp_path, images, mask):
    names = ["Benign/a.jpg", "Benign/Folder_13_3_img10.jpg", "MALIGNANT/p7/b.jpg"]
    put(tmp_path, mask, *(images + name for name in names))
    (tmp_path / "masks/Malignant").mkdir(parents=True)
    assert listed(tmp_path, "ovarian_ct", "label", "group", "lesion_mask") == {
        "a.jpg": ["benign", "", [0]],
        "Folder_13_3_img10.jpg": ["benign", "benign/Folder_13_3", ""],
        "b.jpg": ["malignant", "MALIGNANT/p7", ""],
    }


def test_one_of_two_possible_roots_is_not_taken_for_the_whole(tmp_path):
    put(tmp_path, "train/Malignant/a.jpg", "test/Malignant/b.jpg")
    with pytest.raises(InputError, match="both look like"):
        read_copy(tmp_path, "ovarian_ct")


def test_mmotu(tmp_path):
    root = tmp_path / "OTU_2d"
    masks = [f"annotations/7{end}.PNG" for end in ("", "_binary", "_binary_binary")]
    put(root, *masks, *(f"images/{kind}.JPG" for kind in range(8)))
    (root / "train_cls.txt").write_bytes(b"".join(b"%d.JPG  %d\r\n" % (kind, kind) for kind in range(7)))
    (root / "val_cls.txt").write_text("\ufeff7.jpg\t7\n\n", encoding="utf-8")
    (tmp_path / "OTU_3d").mkdir()
    (tmp_path / "OTU_3d/train_cls.txt").touch()
    found = listed(tmp_path, "mmotu", "label", "lesion_mask")
    assert found == listed(root, "mmotu", "label", "lesion_mask")
    assert [name[0] for name, row in found.items() if row[0] == "benign"] == list("01246")
    assert [found[f"{kind}.JPG"] for kind in (5, 7)] == [["normal ovary", ""], ["malignant", [1]]]
    (root / "val_cls.txt").write_text("\n7.JPG 8\n")
    with pytest.raises(InputError, match=r"val_cls.txt, line 2: '7.JPG 8' is not"):
        read_copy(root, "mmotu")


def test_busi_joins_an_images_masks(tmp_path):
    names = [f"benign/benign ({end}.png" for end in ("1)", "1)_mask", "1)_mask_1", "11)", "11)_mask")]
    others = [f"{label}/{label} (1){end}.png" for label in ("malignant", "normal") for end in ("", "_mask")]
    put(tmp_path / "Dataset_BUSI_with_GT", *names, *others)
    assert listed(tmp_path, "busi", "label", "lesion_mask") == {
        "benign (1).png": ["benign", [1, 2]],
        "benign (11).png": ["benign", [4]],
        "malignant (1).png": ["malignant", [6]],
        "normal (1).png": ["normal", ""],
    }


@pytest.mark.parametrize("lungs", ["mask", "../mask/mask"])
def test_shenzhen(tmp_path, lungs):
    lesions = [
        f"Annotations/masks/CHNCXR_0327_1_{kind}.png" for kind in ("Cavity_1", "Nodule_(non-linear)_2")
    ]
    names = ["CXR_png/CHNCXR_0001_0.png", "CXR_png/CHNCXR_0327_1.png", f"{lungs}/CHNCXR_0001_0_mask.png"]
    put(tmp_path / "ChinaSet", *names, *lesions, "Annotations-2/masks/CHNCXR_0327_1_Cavity_1.png")
    assert listed(tmp_path, "shenzhen", "label", "patient_id", "lung_mask", "lesion_mask") == {
        "CHNCXR_0001_0.png": ["normal", "0001", [2], ""],
        "CHNCXR_0327_1.png": ["tuberculosis", "0327", "", [3, 4]],
    }


def test_covidx(tmp_path):
    (tmp_path / "train.txt").write_text("007 a.b(1).png negative rnsa\nCOVID 5  c.jpg Positive sirm \n")
    (tmp_path / "val.txt").write_text("NA d.png positive bimcv\n" * 2)
    with pytest.raises(InputError, match=r"test\.txt: No such file"):
        read_copy(tmp_path, "covidx")
    (tmp_path / "test.txt").write_text("9 e.png negative cohen")
    rows = read_copy(tmp_path, "covidx")[["image", "label", "patient_id", "split", "origin"]]
    assert rows.to_numpy().tolist() == [
        [str(tmp_path / "test/e.png"), "negative", "9", "test", "cohen"],
        [str(tmp_path / "train/a.b(1).png"), "negative", "007", "train", "rsna"],
        [str(tmp_path / "train/c.jpg"), "positive", "COVID 5", "train", "sirm"],
        [str(tmp_path / "val/d.png"), "positive", "NA", "validation", "bimcv"],
    ]


def save_volume(path, bright):
    """Tissue of 1, with a lesion of 5 in slice `bright` and a stray extreme and a NaN in slice 0."""
    values = np.ones((20, 12, 5), np.float32)
    values[2:8, 3:7, bright], values[0, 0, 0], values[1, 1, 0] = 5, 1e20, np.nan
    nibabel.Nifti1Image(values, np.eye(4)).to_filename(path)


@pytest.fixture
def volumes(tmp_path, monkeypatch):
    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "copy/CDIs_images_nifti"
    folder.mkdir(parents=True)
    save_volume(folder / "ACRIN-6698-11_CDIs_img.nii", 1)
    save_volume(folder / "ACRIN-6698-22_CDIs_img.nii.gz", 4)
    return folder


@pytest.mark.parametrize(
    "table",
    [
        "age,Patient ID,pCR\n11,ACRIN-6698-11,1\n50,ACRIN-6698-22,0\n9,ACRIN-6698-33,\n",
        "pcr;id\nNon-pCR;22\nTrue;11\n",
    ],
)
def test_cancer_net_bca_gives_each_patients_brightest_slice(volumes, tmp_path, table):
    (volumes.parent / "metadata.csv").write_text(table)
    before = set(volumes.parent.rglob("*"))
    rows = read_copy(volumes.parent, "cancer_net_bca")
    assert rows[["patient_id", "label"]].to_numpy().tolist() == [["11", "pCR"], ["22", "no pCR"]]
    expected = np.full((12, 20), 0.2)
    expected[3:7, 2:8] = 1
    for image in rows.image:
        assert Path(image).is_relative_to(tmp_path / "cache")
        np.testing.assert_allclose(read_image(image), expected, atol=1e-6)
    assert set(volumes.parent.rglob("*")) == before

    (volumes / "ACRIN-6698-11_CDIs_img.nii").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"11_CDIs_img\.nii cannot be read"):
        read_copy(volumes.parent, "cancer_net_bca")


def test_cancer_net_bca_says_whom_it_leaves_out(volumes, capsys):
    (volumes.parent / "metadata.csv").write_text("id,pCR\n11,1\n33,0\n")
    assert list(read_copy(volumes.parent, "cancer_net_bca").patient_id) == ["11"]
    assert "leaving out 2 patients" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,pCR\n11,maybe\n", "line 2: pCR is 'maybe'"),
        ("id,pCR\n11,1\n11,0\n", "line 3: patient '11' is listed a second time"),
        ("id,pCR\n99,1\n", "no column has the patient ids"),
    ],
)
def test_cancer_net_bca_refuses_doubtful_labels(volumes, table, message):
    (volumes.parent / "metadata.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        read_copy(volumes.parent, "cancer_net_bca")


@pytest.mark.parametrize(
    ("source", "name", "parts"),
    [
        ("sars_cov_2", "ct_sars_cov_2", ["COVID", "non-COVID"]),
        ("covid_lesions", "ct_covid_lesions", ["images", "lesion_masks"]),
        ("ovarian_ct", "ovarian_ultrasound", ["images", "lesion_masks"]),
    ],
)
def test_a_real_folder_reads_as_its_manifest_says(real_data, tmp_path, source, name, parts):
    for part in parts:
        (tmp_path / part).symlink_to(real_data / name / part)
    by_layout = read_copy(tmp_path, source).replace(str(tmp_path), str(real_data / name), regex=True)
    columns = ["image", "label", "lesion_mask"]
    assert by_layout[columns].equals(read_copy(real_data / name, source)[columns])

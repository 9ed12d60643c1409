"""A few phantoms in the layout of each data set that the papers use."""

import io
import itertools
import zipfile
from urllib.parse import quote

import nibabel
import numpy as np
import pydicom
from PIL import Image

from heatcheck.data.phantom import chest, tumour

EACH = 8
_seeds = itertools.count()


def encoded(pixels, kind="PNG", size=None):
    picture, buffer = Image.fromarray(np.uint8(255 * pixels)), io.BytesIO()
    picture.resize(size or picture.size).save(buffer, kind)
    return buffer.getvalue()


def drawn(looks, size=256):
    """Each label's numbered phantoms. `looks` names the phantom's class for it."""
    for label, look in looks.items():
        for number in range(1, EACH + 1):
            yield label, number, chest(look, size=size, seed=next(_seeds))


def radiography():
    for label, n, one in drawn({c: c for c in ("COVID", "Lung_Opacity", "Normal", "Viral Pneumonia")}, 299):
        folder = f"COVID-19_Radiography_Dataset/{label}"
        yield f"{folder}/images/{label}-{n}.png", encoded(one.image)
        yield f"{folder}/masks/{label}-{n}.png", encoded(np.dstack([one.lung_mask] * 3), size=(256, 256))


def sait():
    pneumonia = {"Pneumonia-Bacterial": "Lung_Opacity", "Pneumonia-Viral": "Viral Pneumonia"}
    for label, n, one in drawn({"COVID-19": "COVID", "Normal": "Normal", **pneumonia}):
        yield f"Curated X-Ray Dataset/{label}/{label} ({n}).jpg", encoded(one.image, "JPEG", (300 + n, 280))


def sars_cov_2():
    for label, n, one in drawn({"COVID": "COVID", "non-COVID": "Normal"}):
        yield f"{label}/{label.title()} ({20 * n}).png", encoded(one.image, size=(330, 250 + n))


def covid_qu_ex():
    for label, n, one in drawn({"COVID-19": "COVID", "Non-COVID": "Lung_Opacity", "Normal": "Normal"}):
        folder = "Infection Segmentation Data/" * 2 + f"{('Train', 'Val', 'Test')[n % 3]}/{label}"
        kinds = {"images": one.image, "lung masks": one.lung_mask, "infection masks": one.lesion_mask}
        for kind, pixels in kinds.items():
            yield f"{folder}/{kind}/{label}_{n}.png", encoded(pixels)


def shenzhen():
    """The site's files, and under `mask/` those of the separate archive."""
    for label, n, one in drawn({0: "Normal", 1: "Lung_Opacity"}, 400):
        name = f"CHNCXR_{326 * label + n:04}_{label}"
        yield f"CXR_png/{name}.png", encoded(one.image)
        yield f"mask/{name}_mask.png", encoded(one.lung_mask)
        if label:
            yield f"Annotations/masks/{name}_Small_Infiltrate_(non-linear)_1.png", encoded(one.lesion_mask)


def covidx():
    lists = dict.fromkeys(("val", "test", "train"), "")
    for label, n, one in drawn({"negative": "Normal", "positive": "COVID"}):
        split = list(lists)[min(n - 1, 4) // 2]
        lists[split] += f"{label[0]}{n} {label}.{n}.png {label} {('cohen', 'rnsa')[n % 2]}\n"
        yield f"{split}/{label}.{n}.png", encoded(one.image)
    yield from ((f"{split}.txt", text.encode()) for split, text in lists.items())


def cancer_net_bca():
    for n in range(2 * EACH):
        middle = tumour(("benign", "malignant")[n % 2], size=128, seed=n).image
        volume = nibabel.Nifti1Image(np.dstack([middle / 2, middle, middle / 3]), np.eye(4))
        yield f"CDIs_images_nifti/ACRIN-6698-{100 + n}_CDIs_img.nii", volume.to_bytes()
    rows = "".join(f"ACRIN-6698-{100 + n},{n % 2}\n" for n in range(2 * EACH))
    yield "metadata.csv", f"patient,pCR\n{rows}".encode()


def chexpert():
    table = "Path,Sex,Age,Frontal/Lateral,AP/PA,No Finding,Lung Opacity\n"
    for patient, (cells, _, one) in enumerate(drawn({"1.0,": "Normal", ",1.0": "Lung_Opacity"})):
        path = f"CheXpert-v1.0-small/train/patient{patient:05}/study1/view1_frontal.jpg"
        table += f"{path},Female,60,Frontal,AP,{cells}\n"
        yield path, encoded(one.image, "JPEG", (390, 320))
    yield "CheXpert-v1.0-small/train.csv", table.encode()


def rsna():
    classes, boxes = "patientId,class\n", "patientId,x,y,width,height,Target\n"
    for label, n, one in drawn({"Normal": "Normal", "Lung Opacity": "Lung_Opacity"}, 320):
        file, buffer, name = pydicom.Dataset(), io.BytesIO(), f"{label[0].lower()}-{n}"
        file.SOPClassUID, file.PatientID = pydicom.uid.SecondaryCaptureImageStorage, name
        file.set_pixel_data(np.uint8(255 * one.image), "MONOCHROME2", 8)
        file.save_as(buffer, enforce_file_format=True)
        classes += f"{name},{label}\n"
        boxes += f"{name},,,,,0\n" if label == "Normal" else f"{name},60,90,70,110,1\n"
        yield f"stage_2_train_images/{name}.dcm", buffer.getvalue()
    yield "stage_2_detailed_class_info.csv", classes.encode()
    yield "stage_2_train_labels.csv", boxes.encode()


def covid_lesions():
    for _, n, one in drawn({"COVID": "COVID"}):
        yield f"images/{n}.jpg", encoded(one.image, "JPEG")
        yield f"lesion_masks/{n}.png", encoded(one.lesion_mask)


def ovarian_ct():
    for label, n in itertools.product(("Benign", "Malignant"), range(2 * EACH)):
        image = tumour(label.lower(), size=150, seed=next(_seeds)).image
        yield f"{label}/Folder_{n // 2}_img{n % 2}.jpg", encoded(image, "JPEG")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


def site(files):
    """The files of folders, each with the page that links them."""
    pages = {}
    for name in files:
        folder, _, file = name.rpartition("/")
        link = f"<a href='{quote(file)}'>{file}</a>".encode()
        pages[f"{folder}/index.html"] = pages.get(f"{folder}/index.html", b"") + link
    return files | pages


ARCHIVES = (radiography, sait, sars_cov_2, covid_qu_ex, covidx, cancer_net_bca)
# These need a login, a manual download or the authors' consent, so users give them with --data.
FOLDERS = (chexpert, rsna, covid_lesions, ovarian_ct)

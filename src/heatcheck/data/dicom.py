"""DICOM's display pipeline: stored values, modality transform, window, then polarity."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi

from heatcheck.data.images import Header, check_extent, stretch


def _first(value: object) -> float:
    return float(value[0] if isinstance(value, MultiValue) else value)  # type: ignore[arg-type]


def _holder(dataset: pydicom.Dataset, sequence: str) -> pydicom.Dataset:
    """Enhanced files keep the rescale and the window in functional groups, not at the top level."""
    for name in ("PerFrameFunctionalGroupsSequence", "SharedFunctionalGroupsSequence"):
        for group in dataset.get(name) or []:
            if group.get(sequence):
                return group.get(sequence)[0]
    return dataset


def _window(values: np.ndarray, header: pydicom.Dataset) -> np.ndarray:
    """The file's first window, by the formulas of DICOM PS3.3 C.11.2.1."""
    centre, width = _first(header.WindowCenter), _first(header.WindowWidth)
    function = header.get("VOILUTFunction") or "LINEAR"
    if function == "SIGMOID":
        return 0.5 + 0.5 * np.tanh(2 * (values - centre) / width)
    if function == "LINEAR":
        centre, width = centre - 0.5, max(width - 1, 1e-6)
    return np.clip((values - centre) / width + 0.5, 0, 1)


def _grey(stored: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    values = apply_modality_lut(stored, _holder(dataset, "PixelValueTransformationSequence"))
    display = _holder(dataset, "FrameVOILUTSequence")
    if display.get("VOILUTSequence"):
        bits = display.VOILUTSequence[0].LUTDescriptor[2]
        return apply_voi(np.rint(values).astype(np.int64), display) / (2**bits - 1)
    if display.get("WindowCenter") is not None and _first(display.get("WindowWidth") or 0) > 0:
        return _window(values.astype(np.float32), display)
    if values.dtype == np.uint8:
        return values / (2**dataset.BitsStored - 1)
    padding = stored == dataset.get("PixelPaddingValue", np.nan)
    return stretch(values if padding.all() else np.where(padding, values[~padding].min(), values))


def read_dicom(path: Path) -> np.ndarray:
    """(H, W) or (H, W, 3) in [0, 1]. Without a window, deep pixels span their own darkest to brightest."""
    dataset = pydicom.dcmread(path, force=True, defer_size="1 MB")
    if "Rows" not in dataset:
        raise ValueError("not a DICOM image: it has no pixel data")
    check_extent(int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
    dataset.file_meta.setdefault("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian)
    stored = dataset.pixel_array
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)[..., :3]
        return colours / np.iinfo(colours.dtype).max
    if stored.ndim == 3:
        return stored / (2**dataset.BitsStored - 1)
    shown = _grey(stored, dataset)
    return 1 - shown if dataset.PhotometricInterpretation == "MONOCHROME1" else shown


def dicom_header(path: Path) -> Header:
    dataset = pydicom.dcmread(path, force=True, stop_before_pixels=True)

    def text(*names: str) -> str:
        return " ".join(" ".join(str(dataset.get(name) or "") for name in names).split())

    syntax = dataset.file_meta.get("TransferSyntaxUID") or pydicom.uid.ImplicitVRLittleEndian
    return Header(
        format=f"DICOM {text('Modality', 'PhotometricInterpretation', 'BitsStored')}-bit, {syntax.name}",
        patient_id=text("PatientID"),
        view=text("ViewPosition").upper(),
        device=text("Manufacturer", "ManufacturerModelName"),
        burnt_in=text("BurnedInAnnotation").upper() == "YES",
    )

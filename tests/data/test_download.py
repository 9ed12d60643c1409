import hashlib
import io
import os
import zipfile
from dataclasses import replace
from urllib.parse import quote

import pytest
from loopback import serving

from heatcheck.data.sources import SOURCES, fetch, read_copy
from heatcheck.errors import InputError


def archive(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name in names:
            file.writestr(name, os.urandom(100_000))
    return buffer.getvalue()


GOOD = archive(
    *(f"a/b/{label}/{kind}/X-1.png" for label in ("Lung_Opacity", "Normal") for kind in ("images", "masks"))
)


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving(GOOD) as server:
        monkeypatch.setitem(
            SOURCES, "radiography", replace(SOURCES["radiography"], url=f"{server.address}/data.zip")
        )
        yield server


def test_a_source_is_downloaded_once_and_read_in_its_layout(host):
    folder, digest = fetch("radiography")
    assert fetch("radiography") == (folder, digest)
    assert (digest, host.starts) == (hashlib.sha256(GOOD).hexdigest(), [0])
    rows = read_copy(folder, "radiography")
    assert list(rows.label) == ["Lung_Opacity", "Normal"]
    assert list(rows.lung_mask) == [image.replace("images", "masks") for image in rows.image]


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_download_resumes(host, ranges):
    host.cut, host.ranges = 300_000, ranges
    with pytest.raises(InputError, match="run again to resume"):
        fetch("radiography")
    host.cut = None
    assert fetch("radiography")[1] == hashlib.sha256(GOOD).hexdigest()
    assert 200_000 < host.starts[1] <= 300_000


def test_without_the_host_one_line_says_what_to_fetch_and_following_it_works(host, tmp_path):
    host.status = 503
    with pytest.raises(InputError) as error:
        fetch("radiography")
    target = tmp_path / "data/radiography-5.zip"
    assert f"fetch {SOURCES['radiography'].url} and save it as {target}" in str(error.value)
    assert "\n" not in str(error.value)
    target.write_bytes(GOOD)
    assert len(read_copy(fetch("radiography")[0], "radiography")) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"<html>Sign in</html>", "not a ZIP"),
        (archive("other/1.png"), "is not a copy of"),
        (GOOD[:999] + bytes([GOOD[999] ^ 1]) + GOOD[1000:], "Bad CRC"),
    ],
    ids=["page", "layout", "altered"],
)
def test_a_wrong_download_is_refused_and_not_remembered(host, body, message):
    host.body = body
    with pytest.raises(InputError, match=message):
        fetch("radiography")
    host.body = GOOD
    assert fetch("radiography")[1] == hashlib.sha256(GOOD).hexdigest()


def test_a_rate_limit_is_waited_out(host):
    host.refusals = [429]
    assert fetch("radiography")[1] == hashlib.sha256(GOOD).hexdigest()


def test_an_archive_cannot_write_outside_its_folder(host, tmp_path):
    host.body = archive(
        "Lung_Opacity/images/1.png", "../up.txt", "a/../../../over.txt", f"{tmp_path}/rooted.txt"
    )
    folder = fetch("radiography")[0]
    assert [path.is_relative_to(folder) for path in tmp_path.rglob("*.txt")] == [True] * 3


def test_a_damaged_or_missing_file_of_the_cache_is_restored(host):
    first, second, *_ = fetch("radiography")[0].rglob("*.png")
    content = first.read_bytes(), second.read_bytes()
    first.write_bytes(bytes(len(content[0])))
    second.unlink()
    fetch("radiography")
    assert (first.read_bytes(), second.read_bytes()) == content


def test_a_later_download_must_match_the_recorded_checksum(host):
    folder, digest = fetch("radiography")
    folder.rename(folder.with_name("moved"))
    folder.with_name(f"{folder.name}.zip").unlink()
    host.body = archive("Lung_Opacity/images/altered.png")
    with pytest.raises(InputError, match=f"SHA-256 is not {digest}"):
        fetch("radiography")


PICTURES = {
    "CXR_png": ["CHNCXR_0001_0.png", "CHNCXR_0327_1.png"],
    "Annotations/masks": ["CHNCXR_0327_1_Cavity_1.png", "CHNCXR_0327_1_Small_Infiltrate_(non-linear)_1.png"],
}


@pytest.fixture
def site(host, monkeypatch):
    host.files["/lungs.zip"] = archive("mask/mask/CHNCXR_0001_0_mask.png")
    for folder, names in PICTURES.items():
        links = "".join(f"<a href='{quote(name)}'>{name}</a>" for name in ["../index.html", *names])
        host.files[f"/set/{folder}/index.html"] = links.encode()
        host.files |= {f"/set/{folder}/{name}": b"\x89PNG" + name.encode() for name in names}
    top = host.address
    source = replace(SOURCES["shenzhen"], url=f"{top}/set", lung_masks=f"{top}/lungs.zip")
    monkeypatch.setitem(SOURCES, "shenzhen", source)
    return host


def test_a_site_is_fetched_file_by_file_with_its_lung_masks(site):
    folder, digest = fetch("shenzhen")
    assert fetch("shenzhen") == (folder, digest)
    assert sorted(site.paths) == sorted(site.files)
    rows = read_copy(folder, "shenzhen")
    assert list(rows.label) == ["normal", "tuberculosis"]
    assert list(rows.lung_mask) == [str(folder / "lung_masks/mask/mask/CHNCXR_0001_0_mask.png"), ""]
    lesions = [folder / "Annotations/masks" / name for name in PICTURES["Annotations/masks"]]
    assert rows.lesion_mask[1].split("\n") == list(map(str, lesions))
    assert lesions[1].read_bytes() == b"\x89PNG" + lesions[1].name.encode()


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/set/Annotations/masks/CHNCXR_0327_1_Cavity_1.png", b"", "HTTP 404"),
        ("/set/Annotations/masks/CHNCXR_0327_1_Cavity_1.png", b"<html>Busy</html>", "other than a PNG"),
        ("/set/Annotations/masks/index.html", b"<html>Busy</html>", "lists no PNG"),
        ("/lungs.zip", archive("readme.txt"), "archive of lung masks"),
    ],
    ids=["missing", "page", "index", "masks"],
)
def test_a_failure_keeps_the_files_fetched_so_far(site, path, body, message):
    good, site.files[path] = site.files[path], body
    with pytest.raises(InputError, match=message):
        fetch("shenzhen")
    site.files[path] = good
    assert read_copy(fetch("shenzhen")[0], "shenzhen").lesion_mask[1].count("\n") == 1
    assert site.paths.count("/set/CXR_png/CHNCXR_0001_0.png") == 1


def test_changed_files_are_refused_until_they_are_accepted(site):
    folder, digest = fetch("shenzhen")
    folder.rename(folder.with_name("moved"))
    site.files["/set/CXR_png/CHNCXR_0001_0.png"] += b"changed"
    with pytest.raises(InputError, match=f"SHA-256 is not {digest}"):
        fetch("shenzhen")
    folder.with_name(f"{folder.name}.sha256").unlink()
    assert fetch("shenzhen")[1] != digest


def test_a_link_cannot_place_a_file_outside_its_folder(site, tmp_path):
    site.files["/set/CXR_png/index.html"] = b"<a href='..%2F..%2FCHNCXR_0001_0.png'>"
    folder = fetch("shenzhen")[0]
    assert list(tmp_path.rglob("CHNCXR_0001_0.png")) == [folder / "CXR_png/CHNCXR_0001_0.png"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [("rsna", "needs a login"), ("ovarian_ct", "is private"), ("mmotu", "is a manual download")],
)
def test_a_source_that_cannot_be_downloaded_says_why(name, reason):
    with pytest.raises(InputError, match=f"{reason}.*{SOURCES[name].page}.*--data {name}=FOLDER"):
        fetch(name)

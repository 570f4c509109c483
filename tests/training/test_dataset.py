import json
from io import BytesIO
from types import SimpleNamespace

import cv2
import numpy as np
import PIL.Image
import pytest

from florada.errors import FloradaError
from florada.training.dataset import list_photos
from florada.training.examples import Example, divide
from florada.training.masks import read_mask
from florada.training.sampling import sample_windows
from florada.vision.region import encode_mask

TRUTH = np.zeros((48, 64), bool)
TRUTH[8:24, 16:40] = True
SQUARE = [[16, 8], [39, 8], [39, 23], [16, 23]]


def saved(pixels, kind="PNG", palette=None, **options):
    picture = PIL.Image.fromarray(pixels)
    if palette:
        picture.putpalette(palette)
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def painted(flower, background, truth=TRUTH):
    return np.array([background, flower], np.uint8)[truth.astype(int)]


def with_strays():
    pixels = painted([255, 255, 255, 255], [4, 4, 4, 255])
    pixels[8:16, 16:40, :3], pixels[0, :3, :3] = 250, 41
    return pixels


STYLES = {
    "0/255": lambda truth: saved(painted(255, 0, truth)),
    "0/1": lambda truth: saved(painted(1, 0, truth)),
    "one bit": saved,
    "16 bits": lambda truth: saved(truth.astype(np.uint16), "TIFF"),
    "RGBA": lambda truth: saved(painted([255] * 4, [0, 0, 0, 255], truth)),
    "red": lambda truth: saved(painted([255, 0, 0], [0, 0, 0], truth)),
    "red on white": lambda truth: saved(painted([255, 0, 0], [255] * 3, truth)),
    "a layer": lambda truth: saved(painted([0, 90, 255, 128], [255, 255, 255, 0], truth)),
    "a black layer": lambda truth: saved(painted([0, 0, 0, 255], [0] * 4, truth)),
    "palette": lambda truth: saved(painted(1, 0, truth), palette=[0, 0, 0, 128, 0, 0]),
    "viridis": lambda truth: saved(painted([253, 231, 36], [68, 1, 84], truth)),
    "JPEG": lambda truth: saved(painted(255, 0, truth), "JPEG"),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_mask_is_read_however_it_was_saved(style):
    for truth in (TRUTH, np.roll(TRUTH, 3, (0, 1))):
        assert (read_mask(STYLES[style](truth)) == truth).all()
    if style != "red on white":
        assert not read_mask(STYLES[style](TRUTH & False)).any()


def test_stray_greys_change_nothing():
    assert (read_mask(saved(with_strays())) == TRUTH).all()


@pytest.mark.parametrize(("flower", "leaf"), [(1, 2), (255, 128), ([128, 0, 0], [0, 128, 0])])
def test_a_mask_of_several_classes_is_refused(flower, leaf):
    pixels = painted(flower, np.zeros_like(flower))
    pixels[30:40] = leaf
    with pytest.raises(FloradaError, match="several classes"):
        read_mask(saved(pixels))


@pytest.fixture
def put(tmp_path):
    def write(path, data=None):
        file = tmp_path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        data = data or saved(np.full((48, 64, 3), 90, np.uint8), "JPEG")
        file.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode("utf-8-sig"))

    return write


def truths(folder):
    return {photo.name: int(photo.read()[1].sum()) for photo in list_photos(folder)}


def test_masks_find_their_photos(put, tmp_path):
    pairs = {"A.JPG": "a.png", "b.jpg": "b.jpg.png", "c.jpg": "c_mask.png", "x/1.jpg": "x/1.png"}
    for image, mask in pairs.items():
        put(f"images/{image}")
        put(f"masks/{mask}", encode_mask(TRUTH))
    put("images/y/1.jpg")
    put("masks/y/1.png", encode_mask(TRUTH & False))
    put("images/._A.JPG", b"a Mac's notes")
    assert truths(tmp_path) == dict.fromkeys(pairs, 384) | {"y/1.jpg": 0}


def test_missing_and_misfitting_masks_are_all_named(put, tmp_path):
    for name in ("good", "lone", "turned"):
        put(f"images/{name}.jpg")
    put("masks/good.png", encode_mask(TRUTH))
    put("masks/turned.png", encode_mask(TRUTH.T))
    with pytest.raises(FloradaError, match=r"lone.jpg: it has no mask.*turned.jpg.*64x48.*48x64"):
        list_photos(tmp_path)


def labelme(*shapes):
    shapes = [{"label": name, "shape_type": kind, "points": at} for name, kind, at in shapes]
    return {"shapes": shapes, "imagePath": r"..\a.jpg", "imageWidth": 64, "imageHeight": 48}


def test_labelme_shapes_of_the_flower_class_are_read(put, tmp_path):
    drawn = {
        "polygon": [("Flower", "polygon", SQUARE), ("Flower", "polygon", SQUARE)],
        "rectangle": [("Flower", "rectangle", [SQUARE[2], SQUARE[0]])],
        "circle": [("Flower", "circle", [[30, 24], [30, 44]])],
        "leaf": [("leaf", "polygon", SQUARE), ("non-flower", "polygon", SQUARE)],
    }
    for name, shapes in drawn.items():
        put(f"{name}.jpg")
        put(f"{name}.json", labelme(*shapes))
    circle = pytest.approx(np.pi * 20**2, rel=0.06)
    expected = {"polygon.jpg": 384, "rectangle.jpg": 384, "circle.jpg": circle, "leaf.jpg": 0}
    assert truths(tmp_path) == expected


def coco(segmentation, *classes):
    return {
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 64, "height": 48} for n in (1, 2)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(classes)],
        "annotations": [
            {"image_id": 1, "category_id": n, "segmentation": segmentation}
            for n in range(len(classes))
        ],
    }


def test_coco_polygons_are_read_and_doubtful_files_refused(put, tmp_path):
    put("images/1.jpg")
    put("images/2.jpg")
    polygons = [np.ravel(SQUARE).tolist()]
    put("annotations/instances.json", coco(polygons, "咖啡花"))
    assert truths(tmp_path) == {"1.jpg": 384, "2.jpg": 0}
    for content, message in [
        (coco(polygons, "a", "b"), r"several classes \(a, b\)"),
        (coco({"counts": "0", "size": [48, 64]}, "flower"), "no polygon"),
        (b'{"images": [', "instances.json is not whole"),
    ]:
        put("annotations/instances.json", content)
        with pytest.raises(FloradaError, match=message):
            list_photos(tmp_path)


def test_days_and_cameras_come_from_the_listing_or_the_path(put, tmp_path):
    for name in ("a", "north/cam_2017_03_07_090000", "tree_1_03-04-19_a", "z"):
        put(f"images/{name}.jpg")
        put(f"masks/{name}.png", encode_mask(TRUTH))
    listing = "file,camera,local_date,depression,lighting\r\na.jpg,east,2017-03-08,52.5,soft\r\n"
    put("frames.csv", listing.encode("utf-8-sig"))
    assert [(p.day, p.camera, p.depression, p.lighting) for p in list_photos(tmp_path)] == [
        ("2017-03-08", "east", 52.5, "soft"),
        ("2017-03-07", "north", None, None),
        ("03-04-19", None, None, None),
        (None, None, None, None),
    ]


def test_a_listing_is_read_as_a_spreadsheet_saves_it(put, tmp_path):
    put("images/a.jpg")
    put("masks/a.png", encode_mask(TRUTH))
    put("frames.csv", b"My photos\nFile;Camera;Local date;Depression\na.jpg;east ;2017-03-08;27\n")
    [photo] = list_photos(tmp_path)
    assert (photo.day, photo.camera, photo.depression) == ("2017-03-08", "east", 27)
    put("frames.csv", b"file,depression\na.jpg,nan\n")
    with pytest.raises(FloradaError, match="no number"):
        list_photos(tmp_path)


def examples(*facts):
    return [
        Example(SimpleNamespace(day=day, camera=camera), None, TRUTH & flowers)
        for day, camera, flowers in facts
    ]


def test_whole_days_or_cameras_are_held_out_and_both_sides_get_flowers():
    photos = examples(*((day, camera, day in "15") for day in "123456" for camera in "ab"))
    by_day, by_camera = divide(photos), divide(photos, "camera")
    assert [each.photo.day for each in by_day.held_out] == list("3355")
    assert [each.photo.day for each in by_day.training] == list("11224466")
    assert [each.photo.camera for each in by_camera.held_out] == ["b"] * 6
    assert divide(photos[:2]).description == "by camera: b"
    with pytest.raises(FloradaError, match="two or more days"):
        divide(photos[:2], "day")
    assert "flatter" in divide(examples(*[(None, None, True)] * 4)).description


def test_sampling_takes_flower_centres_and_1500_windows_of_each_bare_photo(tmp_path):
    leaves = np.random.default_rng(0).integers(20, 90, (200, 300, 3), np.uint8)
    discs = np.zeros((200, 300), np.uint8)
    for centre in [(60, 60), (200, 120)]:
        cv2.circle(discs, centre, 17, 1, -1)
    flowering = Example(None, np.where(discs[..., None], np.uint8(240), leaves), discs > 0)
    bare = Example(None, leaves, discs > 1)

    def sample(*photos):
        return sample_windows(np.random.default_rng(0), photos, tmp_path, 10**6, lambda *_: None)

    windows, classes = sample(flowering, bare, bare)
    assert (classes == 0).sum() == 3000
    assert classes.sum() >= 2
    assert (windows[classes == 1, 15, 15] == 240).all()

    windows, classes = sample(flowering)
    assert (classes == 0).sum() == round(classes.sum() * 18_000 / 3_087)
    assert windows[classes == 0].max() < 240

import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import cv2
import numpy as np
import pytest
import safetensors.torch
import torch

from florada.errors import FloradaError
from florada.synthetic.season import Scene, views
from florada.training.scores import score
from florada.vision.binarise import binarise
from florada.vision.binarise_batch import binarise_batch
from florada.vision.devices import BatchSegmenter
from florada.vision.lookalikes import Lookalikes
from florada.vision.network import ARCHITECTURE, FlowerNet, from_weights, to_weights
from florada.vision.segmenter import BUNDLED, load, metadata, working_image

WEIGHTS = BUNDLED.read_bytes()


@pytest.fixture(scope="module")
def segmenter():
    return load(WEIGHTS, "cpu")


@pytest.fixture(scope="module")
def bloom():
    return Scene(views(1)[2], (1280, 720)).frame(datetime(2017, 4, 11, 10))


@pytest.fixture(scope="module")
def tiles(bloom):
    """Twelve different images, in two sizes."""
    return [bloom[0][200 : 328 + 32 * (n % 2), 90 * n : 90 * n + 160] for n in range(12)]


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_the_weights_are_found_without_torch():
    python("import sys, florada.vision.segmenter; assert 'torch' not in sys.modules")


def test_the_bundled_weights_are_small_and_say_what_they_are():
    assert len(WEIGHTS) < 10e6
    assert metadata(WEIGHTS)["architecture"] == ARCHITECTURE
    assert metadata(WEIGHTS)["origin"].startswith("Bundled")


@pytest.mark.parametrize(
    "weights",
    [b"", WEIGHTS[:-100], pickle.dumps({}), safetensors.torch.save({"other": torch.zeros(1)})],
    ids=["empty", "cut short", "pickle", "another network"],
)
def test_other_files_are_refused(weights):
    with pytest.raises(FloradaError, match="safetensors"):
        load(weights)


def test_weights_that_diverged_are_refused():
    network = FlowerNet()
    next(network.parameters()).data.fill_(float("nan"))
    with pytest.raises(FloradaError, match="finite"):
        load(to_weights(network, {}))


def test_a_model_of_other_widths_opens_with_its_adaptation():
    network, images = FlowerNet((40, 64, 96)), torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    network.lookalikes.append(Lookalikes(200))
    torch.testing.assert_close(from_weights(to_weights(network, {}))(images), network(images))


def test_folding_keeps_the_result():
    torch.manual_seed(0)
    network, images = FlowerNet(), torch.randint(256, (4, 64, 64, 3), dtype=torch.uint8)
    network.add_normalisation()
    network(images)
    reloaded = from_weights(to_weights(network.folded(), {}))
    torch.testing.assert_close(reloaded(images), network.eval()(images))


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (37, 41), (541, 723)])
def test_any_size_works_and_grey_is_no_flower(segmenter, shape):
    mask = segmenter.segment(np.full((*shape, 3), 128, np.uint8))
    assert (mask.shape, mask.dtype, mask.sum()) == (shape, bool, 0)


@pytest.mark.parametrize(
    ("shape", "flower_size", "expected"),
    [
        ((1080, 1920), None, (1080, 1920)),
        ((2160, 3840), None, (1080, 1920)),
        ((135, 240), None, (272, 480)),
        ((1080, 1920), 60, (540, 960)),
        ((360, 640), 15, (720, 1280)),
        ((3000, 4000), 10, (3000, 4000)),
    ],
)
def test_working_size(shape, flower_size, expected):
    assert working_image(np.zeros((*shape, 3), np.uint8), flower_size).shape[:2] == expected


@pytest.mark.parametrize("flower_size", [0, -5, float("nan")])
def test_a_senseless_flower_size_is_refused(segmenter, tiles, flower_size):
    with pytest.raises(FloradaError, match="flower_size"):
        segmenter.segment(tiles[0], flower_size)


def test_flower_size_follows_a_near_camera(segmenter, bloom):
    image, truth = (layer[:360, 320:960] for layer in bloom)
    near = cv2.resize(image, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC)
    assert score(segmenter.segment(near, flower_size=150)[2::5, 2::5], truth).iou > 0.7


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
def test_24_megapixels_take_under_2_gigabytes():
    peak_kilobytes = python(
        "import numpy; from florada.vision.segmenter import BUNDLED, load;"
        "load(BUNDLED.read_bytes(), 'cpu').segment(numpy.ones((4000, 6000, 3), 'uint8'), 10);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(peak_kilobytes) < 2e6


def as_a_batch(*arrays):
    return binarise_batch(*(torch.from_numpy(each)[None] for each in arrays))[0].numpy()


both_ways = pytest.mark.parametrize("binarise", [binarise, as_a_batch])


@both_ways
def test_binarisation_outlines_shaded_flowers_and_drops_unsure_patches(binarise):
    image = np.full((32, 96, 3), 20, np.uint8)
    image[10:21, 9:22] = 90
    image[10:21, 41:54] = image[10:21, 73:86] = 255
    odds, threshold = np.full((8, 24), -5, np.float32), np.full((8, 24), 0.2, np.float32)
    odds[1:7, 1:7], odds[1:7, 9:15] = 4, 0.5
    assert np.array_equal(binarise(image, odds, threshold), image[..., 0] == 90)


def test_dappled_soil_in_a_compressed_frame_is_no_flower():
    scene, segmenter = Scene(views(1)[1], (640, 360)), load(BUNDLED.read_bytes(), "cpu")
    for month, day in (4, 5), (4, 14), (5, 18):
        image = scene.frame(datetime(2017, month, day, 13))[0]
        jpeg = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
        assert segmenter.segment(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)).mean() < 0.001


@both_ways
def test_one_sure_cell_carries_a_long_patch(binarise):
    image = np.full((16, 400, 3), 255, np.uint8)
    odds, threshold = np.full((4, 100), 0.5, np.float32), np.full((4, 100), 0.2, np.float32)
    odds[0, 0], odds[:, 90] = 4, -5
    mask = binarise(image, odds, threshold)
    assert mask[:, :356].all()
    assert not mask[:, 364:].any()


@pytest.mark.parametrize("scale", [0.3, 1, 1.37, 2.5])
def test_a_batch_is_outlined_as_a_lone_frame_is(segmenter, bloom, scale):
    maps = segmenter.network.maps(bloom[0])
    image = cv2.resize(bloom[0], None, fx=scale, fy=scale)
    assert score(as_a_batch(image, *maps), binarise(image, *maps)).iou > 0.995


@both_ways
@pytest.mark.parametrize(("cells", "marked"), [(24, True), (12, False)])
def test_grain_too_fine_for_the_network_is_not_outlined(binarise, cells, marked):
    image = np.full((96, 96, 3), 20, np.uint8)
    image[::3, ::3] = 255
    odds, threshold = (np.full((cells, cells), level, np.float32) for level in (4, 0.5))
    assert binarise(image, odds, threshold).any() == marked


class Device(torch.nn.Module):
    """The real network on a device that is busy until `free` is set, and has little memory."""

    def __init__(self, room, fault=torch.OutOfMemoryError):
        super().__init__()
        self.network, self.room, self.fault = from_weights(WEIGHTS), room, fault
        self.batches, self.threads, self.free = [], set(), threading.Event()

    def forward(self, images):
        self.free.wait()
        if len(images) > self.room:
            raise self.fault("no room")
        self.batches.append(len(images))
        self.threads.add(threading.get_ident())
        return self.network(images)


def all_at_once(device, images, flower_size=30):
    batcher = BatchSegmenter(device, torch.device("cpu"))
    with ThreadPoolExecutor(len(images)) as pool:
        futures = [pool.submit(batcher.segment, image, flower_size) for image in images]
        threading.Timer(0.5, device.free.set).start()
    return futures


@pytest.mark.parametrize(("room", "flower_size"), [(16, 30), (3, 30), (16, 45)])
def test_batches_give_each_caller_its_own_mask(segmenter, tiles, room, flower_size):
    device = Device(room)
    for future, tile in zip(all_at_once(device, tiles, flower_size), tiles, strict=True):
        assert (future.result() != segmenter.segment(tile, flower_size)).mean() < 1e-3
    assert sum(device.batches) == len(tiles)
    assert 1 < max(device.batches) <= room
    assert len(device.threads) == 1


@pytest.mark.parametrize(
    ("fault", "reported"), [(torch.OutOfMemoryError, FloradaError), (ValueError, ValueError)]
)
def test_a_failing_device_fails_every_caller(tiles, fault, reported):
    futures = all_at_once(Device(0, fault), tiles)
    assert all(isinstance(future.exception(), reported) for future in futures)


def test_half_precision_keeps_the_coverage(segmenter, bloom):
    image = bloom[0][:256, 400:784]
    half = BatchSegmenter(from_weights(WEIGHTS).half(), torch.device("cpu"))
    assert half.segment(image, 30).sum() == pytest.approx(segmenter.segment(image, 30).sum(), 0.01)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error():
    with pytest.raises(FloradaError, match="no GPU"):
        load(WEIGHTS, "cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("size", [(1280, 720), (533, 300), (3840, 2160)])
def test_gpu_and_cpu_agree(segmenter, bloom, size):
    on_gpu, image = load(WEIGHTS, "cuda"), cv2.resize(bloom[0], size)
    with ThreadPoolExecutor(on_gpu.threads) as pool:
        coverages = [mask.mean() for mask in pool.map(on_gpu.segment, [image] * 40)]
    assert coverages == pytest.approx([segmenter.segment(image).mean()] * 40, rel=0.01)

"""From JPEG bytes to mask at 1080p on one core, against the paper's sliding VGG-16.

Run as `python benchmarks/segmentation.py [--device cuda]`.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import cv2
import numpy as np
import torch
import typer

from florada.synthetic.season import Scene, views
from florada.vision.arrays import Image
from florada.vision.decode import decode
from florada.vision.segmenter import BUNDLED, Device, load
from florada.vision.vgg import window_network

WINDOW = 31
MOMENTS = {"no flowers": datetime(2017, 3, 12, 11), "full bloom": datetime(2017, 4, 11, 11)}


def core_seconds(work: Callable[[], object], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def sliding_vgg() -> Callable[[bytes], torch.Tensor]:
    """The paper's network in float32. Its weights are random, which takes no more or less time."""
    network = window_network()
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
            layer.reset_parameters()

    @torch.inference_mode()
    def classify(jpeg: bytes) -> torch.Tensor:
        pixels = torch.tensor(decode(jpeg)) / 255
        windows = pixels.unfold(0, WINDOW, WINDOW).unfold(1, WINDOW, WINDOW).flatten(0, 1)
        return torch.cat([network(batch) for batch in windows.split(100)])

    return classify


def main(device: Device = "cpu", repeats: int = 20) -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    scene = Scene(views(1)[1], (1920, 1080))
    jpegs = {
        name: cv2.imencode(".jpg", scene.frame(moment)[0][..., ::-1])[1].tobytes()
        for name, moment in MOMENTS.items()
    }
    bloom = jpegs["full bloom"]
    on_cpu, vgg = load(BUNDLED.read_bytes(), "cpu"), sliding_vgg()
    on_cpu.segment(decode(bloom))
    paper = core_seconds(lambda: vgg(bloom), 1)
    print(f"{'VGG-16, stride 31':22}{paper:8.3f} s")
    print(f"{'Decoding alone':22}{core_seconds(lambda: decode(bloom), repeats):8.3f} s")
    for name, jpeg in jpegs.items():
        seconds = core_seconds(lambda jpeg=jpeg: on_cpu.segment(decode(jpeg)), repeats)
        print(f"{'Bin-CNN, ' + name:22}{seconds:8.3f} s  {paper / seconds:.0f} times as fast")

    segmenter = load(BUNDLED.read_bytes(), device)
    with ThreadPoolExecutor(segmenter.threads) as pool:

        def frames_a_second(work: Callable[[Image], np.ndarray], jpeg: bytes) -> float:
            jpegs, start = [jpeg] * repeats * segmenter.threads, time.perf_counter()
            list(pool.map(lambda each: work(decode(each)).shape, jpegs))
            return len(jpegs) / (time.perf_counter() - start)

        frames_a_second(segmenter.segment, bloom)  # A GPU plans its work for each size of batch.
        print(f"Frames a second, with {segmenter.threads} threads on {device}:")
        print(f"{'Decoding alone':22}{frames_a_second(np.asarray, bloom):8.1f}")
        for name, jpeg in jpegs.items():
            print(f"{'Bin-CNN, ' + name:22}{frames_a_second(segmenter.segment, jpeg):8.1f}")


if __name__ == "__main__":
    typer.run(main)

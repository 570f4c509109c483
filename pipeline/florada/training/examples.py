"""Labelled photos at the scale that models see, and their division for training."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import safetensors.numpy

from florada.errors import FloradaError
from florada.training.dataset import Photo
from florada.vision.arrays import Image, Mask
from florada.vision.region import resize_mask
from florada.vision.segmenter import working_image
from florada.vision.superpixels import Patches, find_patches

Split = Literal["day", "camera"]


def write_whole(file: Path, data: bytes) -> None:
    """An interruption leaves the old file or the new one, never half of one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.part")
    unfinished.write_bytes(data)
    unfinished.replace(file)


@dataclass(frozen=True)
class Example:
    photo: Photo
    image: Image
    truth: Mask

    @classmethod
    def read(cls, photo: Photo, flower_size: float | None = None) -> "Example":
        image, truth = photo.read()
        scaled = working_image(image, flower_size)
        return cls(photo, scaled, resize_mask(truth, *scaled.shape[:2]))

    def patches(self, cache: Path) -> Patches:
        """Superpixels take seconds a photo, so they are kept in a folder."""
        file = cache / f"{hashlib.sha256(self.image.tobytes()).hexdigest()}.safetensors"
        if not file.exists():
            write_whole(file, safetensors.numpy.save(vars(find_patches(self.image))))
        return Patches(**safetensors.numpy.load_file(file))


@dataclass(frozen=True)
class Division:
    training: list[Example]
    held_out: list[Example]
    description: str


def divide(examples: list[Example], split: Split | None = None) -> Division:
    """Hold out every fourth day or camera: by default the first of the two that differs.

    Frames of one day look alike, so a random split would score a model on what it has learnt.
    """
    if not any(each.truth.any() for each in examples):
        raise FloradaError("no mask marks a flower: label some, or use florada adapt")
    if len(examples) < 2:
        raise FloradaError("one photo is too few, as some are held out: label at least two")
    for by in [split] if split else ["day", "camera"]:
        groups = [getattr(each.photo, by) or "unknown" for each in examples]
        if len(set(groups)) > 1:
            break
    else:
        if split:
            raise FloradaError(
                f"the photos are not from two or more {split}s: label more, or list each "
                "photo's camera and local_date in frames.csv"
            )
        by, groups = "half", [f"{1 + 2 * n // len(examples)}" for n in range(len(examples))]

    pairs = list(zip(groups, examples, strict=True))
    flowering = sorted({group for group, each in pairs if each.truth.any()})
    bare = sorted(set(groups) - set(flowering))
    # Counted apart, so that both sides get flowers and training is never left without them.
    held = flowering[1::4] + bare[1::4] or bare
    description = f"by {by}: {', '.join(held)}"
    if by == "half":
        description += ", in name order, as no days or cameras are told apart; scores will flatter"
    return Division(
        [each for group, each in pairs if group not in held],
        [each for group, each in pairs if group in held],
        description,
    )

"""The command that segments loose photographs, with no workspace and no servers."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from florada.cli.learning import Device, FlowerSize, weights_named
from florada.cli.output import complain, plural, progress_bars, say, write_csv
from florada.errors import FloradaError


def segment(
    paths: Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the masks and coverage.csv.")],
    model: Annotated[str, typer.Option(help="A model's name or file.")] = "bin-cnn",
    flower_size: FlowerSize = None,
    device: Device = "auto",
) -> None:
    """Write each photograph's flower mask, and a table of their coverage."""
    import cv2

    from florada.cameras.folder import Folder, as_text
    from florada.steps.threads import threads
    from florada.vision import methods
    from florada.vision.decode import decode
    from florada.vision.examine import View, examine
    from florada.vision.region import coverage, encode_mask

    names = _names(_photographs(paths, out))
    masks = {photo: out / f"{stem}.png" for photo, (_, stem) in names.items()}
    if clash := set(map(Path.resolve, names)) & {mask.resolve() for mask in masks.values()}:
        raise FloradaError(f"a mask would overwrite {clash.pop()}: choose another --out")
    network = methods.load(weights_named(model), device)
    cv2.setNumThreads(1)
    out.mkdir(parents=True, exist_ok=True)

    def measure(photo: Path) -> tuple[str, float | None, str]:
        name = as_text(names[photo][0])
        masks[photo].unlink(missing_ok=True)  # An earlier run's must not pass for this one's.
        try:
            image = decode(Folder(photo.parent).read(as_text(photo.name)))
        except FloradaError as error:
            complain(f"{name}: {error}")
            return name, None, "damaged"
        if (quality := examine(image, View()).quality) != "ok":
            return name, None, quality
        flowers = network.segment(image, flower_size)
        masks[photo].write_bytes(encode_mask(flowers, one_bit=False))
        return name, coverage(flowers, None), quality

    with threads(network.threads) as pool, progress_bars() as bars:
        rows = list(bars.track(pool.map(measure, names), len(names), description="Segmenting"))
    table = out / "coverage.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        write_csv(["file", "coverage", "quality"], rows, file)
    usable = sum(quality == "ok" for *_, quality in rows)
    say(f"Wrote {plural(usable, 'mask')} and {table}. Unusable: {len(rows) - usable:,}.")


def _photographs(paths: list[Path], out: Path) -> list[Path]:
    from florada.cameras.folder import Folder, on_disk

    photos = []
    for given in paths:
        # A link to a photograph keeps its own name.
        path = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
        if path == out.resolve():
            raise FloradaError(f"masks in {out} would pass for photographs: choose another --out")
        if path.is_dir():
            inside = [path / on_disk(file.path) for file in Folder(path).files()]
            # The masks of an earlier run are not photographs.
            photos += [
                each for each in inside if out.resolve() not in each.parents[: -len(path.parts)]
            ]
        elif path.exists():
            photos.append(path)
        else:
            raise FloradaError(f"{path} does not exist")
    if not photos:
        raise FloradaError("there are no JPEG, PNG, TIFF or WebP files there")
    return list(dict.fromkeys(photos))


def _names(photos: list[Path]) -> dict[Path, tuple[str, str]]:
    """Each photo's name in the table and its mask's stem. Namesakes go by their paths."""
    root = os.path.commonpath([photo.parent for photo in photos])
    stems = Counter(photo.stem.casefold() for photo in photos)
    names = {}
    for photo in photos:
        path = photo.relative_to(root).as_posix()
        alone = stems[photo.stem.casefold()] == 1
        names[photo] = (photo.name, photo.stem) if alone else (path, path.replace("/", "__"))
    return names

"""The command that segments loose photographs, with no workspace and no servers."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from florada.cli.output import complain, plural, progress_bars, say, write_csv
from florada.errors import FloradaError

DEFAULT_MODEL = "bin-cnn"


def segment(
    paths: Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The folder for the masks and coverage.csv.")],
    model: Annotated[str, typer.Option(help="bin-cnn, or a .safetensors file.")] = DEFAULT_MODEL,
    flower_size: Annotated[
        float | None, typer.Option(min=1, help="A typical cluster's width, in pixels.")
    ] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option()] = "auto",
) -> None:
    """Write each photograph's flower mask, and a table of their coverage."""
    import cv2

    from florada.cameras.folder import Folder
    from florada.steps.threads import threads
    from florada.vision import segmenter
    from florada.vision.decode import decode
    from florada.vision.examine import View, examine
    from florada.vision.header import read_header
    from florada.vision.region import coverage, encode_mask

    names = _names(_photographs(paths, out))
    masks = {photo: out / f"{stem}.png" for photo, (_, stem) in names.items()}
    if clash := set(names) & {mask.resolve() for mask in masks.values()}:
        raise FloradaError(f"a mask would overwrite {clash.pop()}: choose another --out")
    weights = segmenter.BUNDLED if model == DEFAULT_MODEL else Path(model)
    if not weights.is_file():
        raise FloradaError(f'there is no model "{model}": give bin-cnn or a .safetensors file')
    network = segmenter.load(weights.read_bytes(), device)
    cv2.setNumThreads(1)
    out.mkdir(parents=True, exist_ok=True)

    def measure(photo: Path) -> tuple[str, float | None, str]:
        name = names[photo][0]
        try:
            data = Folder(photo.parent).read(photo.name)
            read_header(data)
            image = decode(data)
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
    with table.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        write_csv(["file", "coverage", "quality"], rows, file)
    usable = sum(quality == "ok" for *_, quality in rows)
    say(f"Wrote {plural(usable, 'mask')} and {table}. Unusable: {len(rows) - usable:,}.")


def _photographs(paths: list[Path], out: Path) -> list[Path]:
    from florada.cameras.folder import Folder

    photos = []
    for path in map(Path.resolve, paths):
        if path.is_dir():
            inside = [path / file.path for file in Folder(path).files()]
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

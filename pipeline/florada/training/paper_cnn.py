"""Training the paper's VGG-16, for its CNN and its Bin+CNN alike."""

from functools import cache

import numpy as np
import safetensors.torch
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.vgg import VGG

from florada.errors import FloradaError
from florada.training.epochs import Epoch, Figures, run_epochs
from florada.training.examples import Example
from florada.training.progress import tracked
from florada.training.recipe import Job
from florada.training.sampling import sample_windows
from florada.training.tuning import best_outline, best_threshold
from florada.vision import vgg
from florada.vision.devices import torch_device
from florada.vision.methods import annotated
from florada.vision.segmenter import FLOWER_SIZE

PRETRAINED = "timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"
"""Torchvision's ImageNet weights on Hugging Face, and their revision."""

BATCH, RATE, MOMENTUM, SPREAD = 100, 0.01, 0.9, 0.01
"""Wei et al. (2020). `SPREAD` is the standard deviation of a weight that starts at random."""

LONGEST_GRADIENT = 2.0
"""The paper has no such limit. It keeps the first steps from undoing a pretrained start."""

THRESHOLDS = np.arange(-4, 16.1, 0.5)
"""Log-odds. Flowers are far rarer in a frame than among the samples, so the best is above zero."""


def starting_network(start: str | bytes) -> VGG:
    if isinstance(start, bytes):
        return vgg.from_weights(start)
    network = vgg.window_network()
    for name, parameter in network.named_parameters():
        nn.init.zeros_(parameter) if name.endswith("bias") else nn.init.normal_(
            parameter, 0, SPREAD
        )
    if start == "pretrained":
        network.load_state_dict(_imagenet_weights(), strict=False)
    return network


def _imagenet_weights() -> dict[str, Tensor]:
    """All but the last layer, under torchvision's names."""
    from huggingface_hub import hf_hub_download

    name, revision = PRETRAINED
    try:
        file = hf_hub_download(name, "model.safetensors", revision=revision)
    except OSError as error:
        raise FloradaError(
            f"cannot download {name} from Hugging Face: connect, or give --start a trained model"
        ) from error
    given = safetensors.torch.load_file(file)
    weights = {name: tensor for name, tensor in given.items() if name.startswith("features.")}
    for ours, theirs in [("classifier.0", "pre_logits.fc1"), ("classifier.3", "pre_logits.fc2")]:
        # Torchvision would copy a window's one last pixel to all 7x7 inputs: a sum does the same.
        weights[f"{ours}.weight"] = given[f"{theirs}.weight"].sum(dim=(2, 3))
        weights[f"{ours}.bias"] = given[f"{theirs}.bias"]
    return weights


def fit_network(job: Job) -> tuple[VGG, list[Epoch]]:
    """Frozen groups see each window once, and the epochs start from what they made of it."""
    recipe, device = job.recipe, torch_device(job.recipe.device)
    torch.manual_seed(recipe.seed)
    network = starting_network(recipe.start).to(device)
    if not recipe.epochs:
        return network, []
    cut = vgg.GROUP_ENDS[recipe.frozen]
    frozen = network.features[:cut]
    learner = nn.Sequential(network.features[cut:], nn.Flatten(), network.classifier)
    optimiser = torch.optim.SGD(learner.parameters(), lr=RATE, momentum=MOMENTUM)

    @cache
    def samples() -> list[tuple[Tensor, Tensor]]:
        """For training and held out. A run that was stopped after its last epoch needs neither."""
        rng, data = np.random.default_rng(recipe.seed), job.data
        parts = [(data.training, recipe.samples), (data.held_out, recipe.samples // 5)]
        return [_frozen_features(rng, job, frozen, *part, device) for part in parts]

    def learn(rng: Generator) -> Figures:
        inputs, classes = samples()[0]
        order, answers = torch.from_numpy(rng.permutation(len(classes))).to(device), []
        for batch in tracked(order.split(BATCH), "Batches", job.progress):
            outputs = learner(inputs[batch])
            optimiser.zero_grad()
            functional.cross_entropy(outputs, classes[batch]).backward()
            nn.utils.clip_grad_norm_(learner.parameters(), LONGEST_GRADIENT)
            optimiser.step()
            answers.append(outputs.detach())
        return _figures(torch.cat(answers), classes[order])

    def validate() -> Figures:
        inputs, classes = samples()[1]
        return _figures(torch.cat([*map(learner, inputs.split(BATCH))]), classes)

    return network, run_epochs(
        learner,
        optimiser,
        learn,
        validate,
        epochs=recipe.epochs,
        seed=recipe.seed,
        checkpoint=job.checkpoint,
        progress=job.progress,
    )


@torch.no_grad()
def _frozen_features(
    rng: Generator,
    job: Job,
    frozen: nn.Module,
    examples: list[Example],
    most: int,
    device: torch.device,
) -> tuple[Tensor, Tensor]:
    windows, classes = sample_windows(rng, examples, job.cache, most, job.progress)
    if not classes.any() and any(each.truth.any() for each in examples):
        raise FloradaError("no superpixel is mostly flower: set --flower-size, or label more")
    starts = tracked(range(0, len(windows), BATCH), "Windows", job.progress)
    inputs = [frozen(vgg.normalised(windows[at : at + BATCH], device)) for at in starts]
    return torch.cat(inputs), torch.from_numpy(classes).to(device)


def _figures(outputs: Tensor, classes: Tensor) -> Figures:
    wrong = outputs.argmax(dim=1) != classes
    return functional.cross_entropy(outputs, classes).item(), wrong.float().mean().item()


def tune_network(job: Job, network: VGG) -> dict[str, bytes]:
    """Both methods' models, each with the settings that suit it best on the held-out photos."""
    held_out, stride = job.data.held_out, job.recipe.stride
    slider = vgg.WindowSegmenter(network, stride, 0, None)
    odds = [
        slider.odds(each.image, np.ones_like(each.truth), FLOWER_SIZE)
        for each in tracked(held_out, "Tuning", job.progress)
    ]
    _, alone = best_threshold(odds, [each.truth for each in held_out], THRESHOLDS)
    channel, outlined = best_outline(odds, held_out, THRESHOLDS)
    weights = annotated(vgg.to_weights(network), stride=stride)
    return {
        "paper-cnn": annotated(weights, method="paper-cnn", threshold=alone),
        "paper-bin-cnn": annotated(
            weights, method="paper-bin-cnn", threshold=outlined, channel=channel
        ),
    }

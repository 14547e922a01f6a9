"""Dataset folders and a recipe in, a quantized model file out."""

from collections.abc import Sequence
from pathlib import Path

from radarhar.model import Model
from radarhar.model.file import ModelInfo, write_model
from radarhar_training.corpus import Corpus, gather
from radarhar_training.examples import teaching_for
from radarhar_training.recipe import Recipe
from radarhar_training.weights import Weights

FLOAT_MODEL = "float.tflite"


def train(
    recipe: Recipe, folders: Sequence[Path], *, mocap: Path | None, out: Path, work: Path
) -> None:
    """`work` keeps the examples, the checkpoint, and the model before quantization."""
    out.parent.mkdir(parents=True, exist_ok=True)
    train_on(gather(recipe, folders, mocap, work / "examples"), recipe, out, work)


def train_on(
    corpus: Corpus, recipe: Recipe, out: Path, work: Path, start: Weights | None = None
) -> None:
    # TensorFlow is slow to load, so bad data has been refused first.
    from radarhar_training.export import to_tflite
    from radarhar_training.fit import fit

    network = fit(corpus, recipe, work, start)
    info = ModelInfo(
        sensor=recipe.sensor,
        labels=corpus.labels,
        front_end=teaching_for(recipe.sensor).FRONT_END,
        look_ahead_bins=network.look_ahead_bins,
        learned_from=corpus.learned_from,
    )
    one_bin = corpus.sources[0].examples[0].features[0]
    write_model(work / FLOAT_MODEL, to_tflite(network, one_bin, quantize=False), info)
    write_model(out, to_tflite(network, one_bin), info)
    Weights(recipe.network, corpus.labels, network.get_weights()).save(Model(out))

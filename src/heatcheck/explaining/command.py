"""The command's arguments. Nothing slow is imported until they have been checked."""

import os
import traceback
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from heatcheck import libraries
from heatcheck.errors import InputError


def _option(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, show_default=False, **settings)


def _numbers(name: str, text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.replace("x", ",").split(","))
    except ValueError:
        raise InputError(f"--{name} takes numbers separated by commas; got {text!r}.") from None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def explain(
    model: Annotated[Path, typer.Argument(help="A .keras file.", exists=True, dir_okay=False)],
    images: Annotated[list[Path], typer.Argument(help="Images, folders, or tables of images.", exists=True)],
    out: Annotated[Path, _option("Where results go.", metavar="DIR", file_okay=False)],
    method: Annotated[list[str] | None, _option("Repeat it, or use commas. Default: gradcam.")] = None,
    target: Annotated[str | None, _option("A class name or index. Default: the predicted class.")] = None,
    labels: Annotated[str | None, _option("'folders', or a table with image and label.")] = None,
    classes: Annotated[str | None, _option("The model's class names in order, with commas.")] = None,
    activation: Annotated[Literal["softmax", "sigmoid"] | None, _option("For bare logits.")] = None,
    preset: Annotated[str | None, _option("Preprocessing: raw, unit, symmetric, torch or caffe.")] = None,
    span: Annotated[str | None, typer.Option("--range", help="Black and white, such as 0,255.")] = None,
    mean: Annotated[str | None, _option("Subtracted after --range and --order; one or three.")] = None,
    deviation: Annotated[str | None, _option("Divides after --mean; one or three.")] = None,
    order: Annotated[Literal["rgb", "bgr"] | None, _option("Channel order.")] = None,
    fit: Annotated[
        Literal["stretch", "crop"] | None, _option("Presets stretch; crop keeps the centre.")
    ] = None,
    interpolation: Annotated[Literal["nearest", "bilinear", "bicubic"] | None, _option("Resizing.")] = None,
    size: Annotated[str | None, _option("SIDE or HEIGHT,WIDTH, if the model takes any size.")] = None,
    baseline: Annotated[str, typer.Option(help="What replaces a pixel: 0 (black) to 1, or blur.")] = "0",
    layer: Annotated[str | None, _option("For the CAMs. Default: the last feature map.")] = None,
    samples: Annotated[int | None, _option("For smoothgrad, lime and shap.", min=1)] = None,
    steps: Annotated[int | None, _option("For integrated_gradients.", min=1)] = None,
    patch: Annotated[int | None, _option("For occlusion, in pixels.", min=1)] = None,
    stride: Annotated[int | None, _option("For occlusion, in pixels.", min=1)] = None,
    segments: Annotated[int | None, _option("For lime and shap.", min=1)] = None,
    mapping: Annotated[Literal["conserving", "whole"] | None, _option("For a model of texture.")] = None,
    engine: Annotated[
        Literal["default", "reference"] | None, _option("Ours, or the original library.")
    ] = None,
    batch_size: Annotated[int | None, _option("Bounds memory.", min=1)] = None,
    score_steps: Annotated[int, typer.Option(help="Steps of each removal curve.", min=2)] = 10,
    seed: Annotated[int, typer.Option(help="For sampling methods.", min=0, max=2**31)] = 0,
) -> None:
    """Draw heatmaps of a Keras model, and rank the methods against controls."""
    from heatcheck.explaining.request import LOG, Request
    from heatcheck.terminal import divert

    numeric = _given(range=span, mean=mean, deviation=deviation, size=size)
    request = Request(
        model=model,
        images=images,
        out=out,
        methods=list(dict.fromkeys(name.strip() for one in method or ["gradcam"] for name in one.split(","))),
        options=_given(layer=layer, samples=samples, steps=steps, patch=patch, stride=stride)
        | _given(segments=segments, mapping=mapping, engine=engine, batch_size=batch_size),
        preprocessing=_given(preset=preset, order=order, fit=fit, interpolation=interpolation)
        | {name: _numbers(name, text) for name, text in numeric.items()},
        labels=labels,
        classes=[name.strip() for name in classes.split(",")] if classes else None,
        target=target,
        activation=activation,
        baseline=baseline,
        score_steps=score_steps,
        seed=seed,
    )
    divert(out / LOG)
    libraries.prepare()
    try:
        from heatcheck.explaining.run import run

        run(request, workers=min(4, os.cpu_count() or 1))
    except InputError:
        raise
    except Exception as error:
        traceback.print_exc()
        raise InputError(f"{type(error).__name__}: {error}\nThe traceback is in {out / LOG}") from error

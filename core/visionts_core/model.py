"""The public face of the core."""

import copy
import os
import re
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .backbone.cache import Source, directory_for, shared_network, source_of
from .backbone.checkpoint import DEFAULT_CHECKPOINT
from .backbone.hardware import DTYPES, Hardware, choose_hardware
from .base.checks import (
    MAX_HORIZON,
    allocate,
    check_bounds,
    check_choice,
    check_count,
    check_levels,
    check_positive,
)
from .base.state import VersionedState
from .data.frequency import Frequency
from .data.histories import (
    Frequencies,
    Histories,
    History,
    Inputs,
    Origins,
    Periods,
    Tables,
    count_forecasts,
    read_histories,
)
from .data.holidays import Holidays, check_holidays
from .distribution import Distribution
from .explanation import Explanation, explain_task
from .finetuning import FinetuneReport, TrainingConfig, finetune_norms
from .pipeline.in_sample import in_sample
from .pipeline.paths import with_paths
from .pipeline.prepare import prepare, seasonal_blocks, whole_histories
from .pipeline.presets import Preset, customise
from .pipeline.run import Runner
from .pipeline.task import Task


class VisionTS(VersionedState):
    """Forecast time series by letting an image masked autoencoder paint their future.

    The weights load at the first forecast, once a process, and are never part of a pickle.

    Parameters
    ----------
    preset : {"tuned", "small", "compact", "paper"}
        "tuned" and "small" are the most accurate, and give quantiles. What is said of "tuned" below holds
        for both. "small" is the faster, and needs no download. The other two use ImageNet weights alone:
        "paper" reproduces the paper, and "compact" runs only the patches that it needs.
    context_length : int, optional
        The most history to use. By default it follows from the period and the horizon.
    norm_const : float, optional
        The contrast of the image, 0.4 by default. Not for "tuned".
    align_const : float, optional
        Scales the share of the canvas that the history covers, 0.4 by default. Not for "tuned".
    interpolation : {"bilinear", "bicubic", "nearest"}
        How images are resized. "tuned" is bilinear only.
    model_path : str or path
        A Hugging Face id, a folder in that layout, or a ``.pth`` file in Meta's format.
    revision : str, optional
        The revision of a Hugging Face id. That of the default checkpoint is pinned.
    device : str
        "auto" takes CUDA, then MPS, then the CPU. Otherwise "cpu", "cuda", "cuda:1", "mps".
    dtype : {"auto", "float32", "bfloat16", "float16"}
        The precision of the matrix products. "auto" reduces it only where the hardware does so natively.
    batch_size : int, optional
        The most series in one pass through the network. By default it suits the device.
    nonnegative : "auto" or bool
        Whether a history without negative values gets a forecast without any. With "auto", presets that
        give quantiles go by the evidence of each history. False turns all bounds by evidence off.
    progress : "auto" or bool
        Whether to show a progress bar. "auto" shows one on long work.
    holidays : str or collection of dates, optional
        A country code such as "DE" or "US-CA", or your own dates; a dict of them gives each a name. Their
        effects are learnt from each history, which needs a dated index.
    point : {"median", "mean"}
        What `predict` returns. Medians have the least absolute error, and means can be added up.
    bounds : (lower, upper), optional
        Limits of every point, quantile and sample. A side that is None is left to the evidence.

    Attributes
    ----------
    finetuned_weights : bytes or None
        The tensors that `finetune` changed, in the safetensors format.
    finetune_report : FinetuneReport or None
        What the last `finetune` did.

    Examples
    --------
    >>> import numpy as np
    >>> model = VisionTS()
    >>> model.predict([np.tile([1, 5, 3, 2], 10)], horizon=4).round(1)
    array([[1., 5., 3., 2.]])
    """

    _directory = ""

    def __init__(
        self,
        preset: str = "tuned",
        context_length: int | None = None,
        norm_const: float | None = None,
        align_const: float | None = None,
        interpolation: str = "bilinear",
        model_path: str | os.PathLike[str] = DEFAULT_CHECKPOINT,
        revision: str | None = None,
        device: str = "auto",
        dtype: str = "auto",
        batch_size: int | None = None,
        nonnegative: bool | str = "auto",
        progress: bool | str = "auto",
        holidays: Holidays = None,
        point: str = "median",
        bounds: tuple[float | None, float | None] | None = None,
    ) -> None:
        if not isinstance(model_path, str | os.PathLike):
            raise TypeError(f"model_path must be a Hugging Face id or a path, not {model_path!r}.")
        if not re.fullmatch(r"auto|(cpu|mps|cuda)(:\d+)?", str(device)):
            raise ValueError(
                f"device must be 'auto', 'cpu', 'cuda', 'cuda:<index>' or 'mps', not {device!r}."
            )
        check_choice("dtype", dtype, ["auto", *DTYPES])
        check_choice("progress", progress, ["auto", True, False])
        check_choice("point", point, ["median", "mean"])
        self.point, self.bounds = point, None if bounds is None else check_bounds("bounds", bounds)
        self.preset, self.context_length, self.nonnegative = preset, context_length, nonnegative
        self.norm_const, self.align_const, self.interpolation = norm_const, align_const, interpolation
        self.model_path, self.revision = os.fspath(model_path), revision
        self._directory = directory_for(self.model_path)
        self.device, self.dtype, self.progress = str(device), dtype, progress
        self.batch_size = None if batch_size is None else check_count("batch_size", batch_size)
        self.holidays = check_holidays(holidays)
        self.finetuned_weights: bytes | None = None
        self.finetune_report: FinetuneReport | None = None
        self._preset()

    def predict(
        self,
        histories: Histories,
        horizon: int,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        origins: Origins | None = None,
    ) -> np.ndarray:
        """Forecast each history; the median or the mean, as `point` says.

        Parameters
        ----------
        histories : 2-D array, or sequence of 1-D arrays
            One series a row, of any lengths, with NaN for missing values. A pandas Series with a dated
            index brings its own frequency, and its missing rows count as NaN.
        horizon : int
            The steps to forecast.
        period : "auto" or int, or one for each series
            The length of the season, 1 for none.
        freq : pandas offset or alias, or one for each series, optional
            Suggests the candidates for an automatic period, and longer cycles beside it.
        future_covariates, past_covariates : a table or None for each series, optional
            A DataFrame, joined by stamp where both have stamps, or an array of (time, column) that starts
            with the history. The first kind also covers the horizon. Text and categories are categorical.
        origins : a sequence of positions for each series, optional
            Forecast from each of these instead of from the end. A forecast starts at its position and sees
            only the points before it. The result has a row for each origin, series by series.

        Returns
        -------
        ndarray of float64, shape (series, horizon)
        """
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates, origins)
        return self._collect(inputs, horizon, (), lambda block, _, out: np.copyto(out, self._point_of(block)))

    def predict_quantiles(
        self,
        histories: Histories,
        horizon: int,
        levels: ArrayLike,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        origins: Origins | None = None,
    ) -> np.ndarray:
        """Forecast quantiles, all from one pass. Needs "tuned" or "small".

        Parameters
        ----------
        histories, horizon, period, freq, future_covariates, past_covariates, origins
            As for `predict`.
        levels : sequence of float
            Any levels strictly between 0 and 1, in any order.

        Returns
        -------
        ndarray of float64, shape (series, horizon, levels)
        """
        self._require_quantiles()
        levels = check_levels("levels", levels)
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates, origins)
        return self._collect(
            inputs, horizon, levels.shape, lambda block, _, out: block.quantiles(levels, out)
        )

    def predict_distribution(
        self,
        histories: Histories,
        horizon: int,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        origins: Origins | None = None,
    ) -> Distribution:
        """Forecast the distribution of each point, and their dependence. Needs "tuned" or "small".

        Parameters
        ----------
        histories, horizon, period, freq, future_covariates, past_covariates, origins
            As for `predict`.

        Returns
        -------
        Distribution
            With fields of shape (series, horizon).
        """
        self._require_quantiles()
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates, origins)
        fields = self._collect(
            inputs,
            horizon,
            (len(Distribution._fields),),
            lambda block, tasks, out: np.stack(with_paths(block, tasks), -1, out),
        )
        return Distribution._make(np.moveaxis(fields, -1, 0))

    def predict_samples(
        self,
        histories: Histories,
        horizon: int,
        num_samples: int,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        origins: Origins | None = None,
        random_state: int | np.random.Generator | None = None,
    ) -> np.ndarray:
        """Draw paths of the future, whose sums and extremes can be read like single steps.

        Parameters
        ----------
        histories, horizon, period, freq, future_covariates, past_covariates, origins
            As for `predict`.
        num_samples : int
            The paths of each series. Those of different series are independent.
        random_state : int or numpy.random.Generator, optional
            Seeds the paths.

        Returns
        -------
        ndarray of float64, shape (series, horizon, num_samples)
        """
        self._require_quantiles()
        count, rng = check_count("num_samples", num_samples), np.random.default_rng(random_state)
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates, origins)
        return self._collect(
            inputs,
            horizon,
            (count,),
            lambda block, tasks, out: with_paths(block, tasks).sample(count, rng, out),
        )

    def predict_in_sample(
        self,
        histories: Histories,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        positions: Origins | None = None,
    ) -> list[np.ndarray]:
        """Forecast each point of each history from the points before it.

        The first point has none, and gets its own value. Before the last 512 points, several points share
        one pass through the network, and each is corrected by the errors before it.

        Parameters
        ----------
        histories, period, freq, future_covariates, past_covariates
            As for `predict`. The covariates need not run past the histories.
        positions : a sequence of positions for each series, optional
            Forecast only these points. They count from 0, missing rows included.

        Returns
        -------
        list of ndarray of float64
            For each history, a value for each of its points or `positions`.
        """
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates)
        return [self._point_of(each) for each in self._in_sample(inputs, positions)]

    def predict_in_sample_distribution(
        self,
        histories: Histories,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
        *,
        positions: Origins | None = None,
    ) -> list[Distribution]:
        """Like `predict_in_sample`, with the whole distribution of each point.

        Parameters
        ----------
        histories, period, freq, future_covariates, past_covariates, positions
            As for `predict_in_sample`.

        Returns
        -------
        list of Distribution
            For each history, with fields of shape (points,). The points are independent.
        """
        self._require_quantiles()
        return self._in_sample(Inputs(histories, period, freq, future_covariates, past_covariates), positions)

    def periods(
        self,
        histories: Histories,
        period: Periods = "auto",
        freq: Frequencies = None,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
    ) -> np.ndarray:
        """Tell which period a forecast of each history uses. Loads no weights.

        Parameters
        ----------
        histories, period, freq, future_covariates, past_covariates
            As for `predict`. The covariates need not run past the histories.

        Returns
        -------
        ndarray of int, shape (series,)
        """
        inputs = Inputs(histories, period, freq, future_covariates, past_covariates)
        blocks = seasonal_blocks(read_histories(inputs, 0, self.holidays), 1, self._preset())
        return np.array([task.period for block in blocks for task in block])

    def explain(
        self,
        history: Any,
        horizon: int,
        period: int | str = "auto",
        freq: Frequency = None,
        future_covariates: Any = None,
        past_covariates: Any = None,
    ) -> Explanation:
        """Forecast one history, and keep the images.

        Parameters
        ----------
        history : 1-D array or pandas Series
        horizon, period, freq
            As for `predict`.
        future_covariates, past_covariates : DataFrame or array, optional
            The tables of this history.

        Returns
        -------
        Explanation
            Its ``plot()`` draws the images and the forecast.
        """
        runner, horizon = self._runner(), check_count("horizon", horizon, MAX_HORIZON)
        inputs = Inputs([history], period, freq, [future_covariates], [past_covariates])
        ((task,),) = prepare(read_histories(inputs, horizon, self.holidays), horizon, runner.preset)
        return explain_task(task, runner.preset, runner.load())

    def finetune(
        self,
        series: Histories,
        horizon: int | None = None,
        period: Periods = "auto",
        freq: Frequencies = None,
        max_steps: int = 200,
        random_state: int | None = None,
        learning_rate: float = 1e-3,
        windows_per_step: int = 32,
        future_covariates: Tables = None,
        past_covariates: Tables = None,
    ) -> Self:
        """Train the LayerNorms on windows of your series, for one epoch or `max_steps`.

        The end of each series is held back. New weights are kept only if they gain on it significantly,
        and the result's `finetune_report` says whether they did.

        Parameters
        ----------
        series, period, freq
            As `histories`, `period` and `freq` for `predict`.
        horizon : int, optional
            The horizon to train for; any other can still be forecast. By default one period, from 8 to 96.
        max_steps : int
            The step budget.
        random_state : int, optional
            Seeds the choice of windows.
        learning_rate : float
            Adam's peak rate.
        windows_per_step : int
            The size of a training batch.
        future_covariates, past_covariates
            As for `predict`. They need not run past the series.

        Returns
        -------
        VisionTS
            A new model. This one is unchanged.
        """
        if horizon is None:
            horizon = int(np.clip(np.median(self.periods(series, period, freq)), 8, 96))
        check_positive("learning_rate", learning_rate)
        config = TrainingConfig(
            check_count("horizon", horizon, MAX_HORIZON),
            check_count("max_steps", max_steps),
            check_count("windows_per_step", windows_per_step),
            learning_rate,
            random_state,
        )
        preset = self._preset()
        weights, report = finetune_norms(
            self._whole(Inputs(series, period, freq, future_covariates, past_covariates)),
            config,
            preset,
            self._source(preset),
            self.finetuned_weights,
            self._hardware(preset),
            self.progress,
        )
        model = self.with_weights(weights)
        model.finetune_report = report
        return model

    def with_weights(self, finetuned_weights: bytes | None) -> Self:
        """Return a copy that uses the given fine-tuned weights.

        Parameters
        ----------
        finetuned_weights : bytes or None
            The attribute of that name of a fine-tuned model, or None for no fine-tuning.

        Returns
        -------
        VisionTS
        """
        model = copy.copy(self)
        model.finetuned_weights, model.finetune_report = finetuned_weights, None
        return model

    def _collect(
        self,
        inputs: Inputs,
        horizon: int,
        cell: tuple[int, ...],
        fill: Callable[[Distribution, list[Task], np.ndarray], object],
    ) -> np.ndarray:
        """An array of (series, horizon, *cell), whose rows `fill` writes a block at a time."""
        horizon, count = check_count("horizon", horizon, MAX_HORIZON), count_forecasts(inputs)
        result, histories = allocate((count, horizon, *cell)), read_histories(inputs, horizon, self.holidays)
        for rows, tasks, block in self._runner().blocks(histories, count, horizon):
            fill(block, tasks, result[rows])
        return result

    def _in_sample(self, inputs: Inputs, positions: Origins | None) -> list[Distribution]:
        return in_sample(self._runner(), self._whole(inputs), positions)

    def _whole(self, inputs: Inputs) -> list[History]:
        return whole_histories(read_histories(inputs, 0, self.holidays), self._preset())

    def _point_of(self, forecast: Distribution) -> np.ndarray:
        return forecast.mean() if self.point == "mean" else forecast.median()

    def _runner(self) -> Runner:
        preset = self._preset()
        hardware = self._hardware(preset)
        return Runner(
            preset,
            lambda: shared_network(self._source(preset), hardware, self.finetuned_weights),
            hardware.tokens_per_batch,
            self.batch_size,
            self.progress,
        )

    def _require_quantiles(self) -> None:
        if not self._preset().probabilistic:
            raise ValueError(
                f"preset={self.preset!r} gives point forecasts only. Use 'tuned' or 'small' for quantiles."
            )

    def _preset(self) -> Preset:
        preset = customise(
            self.preset,
            self.context_length,
            self.norm_const,
            self.align_const,
            self.interpolation,
            self.nonnegative,
            self.bounds,
        )
        return preset if self.finetuned_weights is None else preset.beneath(self.finetuned_weights)

    def _source(self, preset: Preset) -> Source:
        return source_of(self.model_path, self._directory, self.revision, preset.adapter)

    def _hardware(self, preset: Preset) -> Hardware:
        return choose_hardware(self.device, self.dtype, preset.float32_stem)

"""The core's distribution in skpro's interface."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from skpro.distributions.base import BaseDistribution
from visionts_core import Distribution
from visionts_core.base.checks import allocate

from .instances import rows_by_instance, time_codes


class VisionTSDistribution(BaseDistribution):
    """What `predict_proba` returns. The parameters are the fields of `visionts_core.Distribution`.

    Each sample of an instance and variable is a path through time. `random_state` seeds them.

    Examples
    --------
    >>> from sktime_visionts.distribution import VisionTSDistribution
    >>> distribution = VisionTSDistribution(0.0, 1.0, 1.0, 0.1, 0.1, floor=0.0)
    >>> float(distribution.pmf(0.0))
    0.5
    """

    _tags: ClassVar = {
        "capabilities:approx": ["energy", "pdfnorm", "var"],
        "capabilities:exact": ["mean", "pdf", "log_pdf", "pmf", "log_pmf", "cdf", "ppf"],
        "distr:measuretype": "mixed",
        "distr:paramtype": "parametric",
        "broadcast_init": "on",
    }

    def __init__(
        self,
        centre: ArrayLike,
        lower_width: ArrayLike,
        upper_width: ArrayLike,
        lower_tail: ArrayLike,
        upper_tail: ArrayLike,
        floor: ArrayLike,
        ceiling: ArrayLike = np.inf,
        fast_share: ArrayLike = 0.0,
        slow_share: ArrayLike = 0.0,
        fast_clock: ArrayLike = 0.0,
        slow_clock: ArrayLike = 0.0,
        rising: ArrayLike = 0.0,
        random_state: int | np.random.RandomState | None = None,
        index: pd.Index | None = None,
        columns: pd.Index | None = None,
    ) -> None:
        self.centre, self.floor, self.ceiling, self.rising = centre, floor, ceiling, rising
        self.lower_width, self.upper_width = lower_width, upper_width
        self.lower_tail, self.upper_tail = lower_tail, upper_tail
        self.fast_share, self.slow_share = fast_share, slow_share
        self.fast_clock, self.slow_clock = fast_clock, slow_clock
        self.random_state = random_state
        self._seeds = check_random_state(random_state)
        super().__init__(index=index, columns=columns)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle lacks the later fields, which get their defaults."""
        self.__dict__.update(state)
        if missing := set(self.get_param_names()) - set(state):
            type(self).__init__(self, **{name: state[name] for name in set(self.get_param_names()) - missing})

    def cov(self, steps: pd.Index) -> pd.DataFrame:
        """The covariance of each row with the other steps of its path, by variable and then by step.

        The steps are named by their stamps if all instances share those, and otherwise by `steps`.
        """
        covariance = self._paths(np.arange(len(self.index)).reshape(-1, len(steps))).covariance()
        stamps = self.index.unique(-1 if self.index.nlevels > 1 else None)
        columns = pd.MultiIndex.from_product([self.columns, stamps if len(stamps) == len(steps) else steps])
        return pd.DataFrame(covariance.swapaxes(1, 2).reshape(len(self.index), -1), self.index, columns)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for skpro's conformance suite.

        Parameters
        ----------
        parameter_set : str
            Ignored.

        Returns
        -------
        list of dict
        """
        shape = {"lower_width": 1.0, "upper_width": 2.0, "lower_tail": 0.1, "upper_tail": 0.2}
        labels = {"index": pd.Index([1, 2, 5]), "columns": pd.Index(["a", "b"])}
        return [
            {"centre": [[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]], "floor": -np.inf, **shape},
            {"centre": 1.0, "floor": 0.0, "ceiling": 4.0, **shape, **labels},
            {"centre": 1.0, "floor": 0.0, **shape},
        ]

    def _sample(self, n_samples: int | None = None) -> Any:
        count, rng = n_samples or 1, np.random.default_rng(self._seeds.randint(2**31))
        if not self.ndim:
            draws = self._core().sample(count, rng)
            return draws.item() if n_samples is None else pd.DataFrame(draws)
        samples = allocate((count, *self.shape))
        for rows in _rows_of_paths(self.index):
            samples[:, rows] = self._paths(rows).sample(count, rng).transpose(3, 0, 2, 1)
        index = self.index if n_samples is None else _numbered(self.index, count)
        return pd.DataFrame(samples.reshape(len(index), -1), index, self.columns, copy=False)

    def _core(self) -> Distribution:
        return Distribution._make(self._bc_params[field] for field in Distribution._fields)

    def _paths(self, rows: np.ndarray) -> Distribution:
        """For `rows` of (instances, steps), fields of (instances, variables, steps)."""
        paths = self._core().select((rows[:, None], np.arange(self.shape[1])[:, None]))
        # Rows before an instance's start are NaN, which must not spread along its path.
        shared = "fast_share", "slow_share", "fast_clock", "slow_clock", "rising"
        return paths._replace(**{name: np.nan_to_num(getattr(paths, name)) for name in shared})

    def _get_dist_params(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in Distribution._fields}

    def _subset_params(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return super()._subset_params(*args, **kwargs) | {"random_state": self._seeds}

    def _mean(self) -> np.ndarray:
        return self._core().mean()

    def _var(self) -> np.ndarray:
        return self._core().moments()[1]

    def _energy_x(self, x: Any) -> np.ndarray:
        return _by_row(self._core().expect(lambda value, level: np.abs(value - x)))

    def _energy_self(self) -> np.ndarray:
        median = self._core().median()
        return _by_row(self._core().expect(lambda value, level: (value - median) * (4 * level - 2)))

    def _pdf(self, x: Any) -> np.ndarray:
        return self._core().pdf(x)

    def _log_pdf(self, x: Any) -> np.ndarray:
        return self._core().log_pdf(x)

    def _pmf(self, x: Any) -> np.ndarray:
        return self._core().pmf(x)

    def _log_pmf(self, x: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self._core().pmf(x))

    def _cdf(self, x: Any) -> np.ndarray:
        return self._core().cdf(x)

    def _ppf(self, p: Any) -> np.ndarray:
        return self._core().ppf(p)


def _by_row(energies: np.ndarray) -> np.ndarray:
    return energies.sum(1) if energies.ndim else energies


def _rows_of_paths(index: pd.Index) -> list[np.ndarray]:
    """Each instance's rows in order of time. Instances with equally many share an array."""
    times = time_codes(index)[0]
    if index.nlevels == 1:
        return [times.argsort(kind="stable")[None]]
    order, starts = rows_by_instance(index, times)
    lengths = np.diff(starts, append=len(order))
    return [order[starts[lengths == length, None] + np.arange(length)] for length in np.unique(lengths)]


def _numbered(index: pd.Index, count: int) -> pd.MultiIndex:
    """The index repeated under a first level that numbers the samples."""
    inner = index if isinstance(index, pd.MultiIndex) else pd.MultiIndex.from_arrays([index])
    codes = [np.arange(count).repeat(len(index)), *(np.tile(each, count) for each in inner.codes)]
    return pd.MultiIndex(
        [range(count), *inner.levels], codes, names=[None, *index.names], verify_integrity=False
    )

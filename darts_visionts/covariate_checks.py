"""Check that covariates suit their series and the model. darts checks none of this."""

from collections.abc import Sequence

from darts import TimeSeries

from .series import Series, as_list, values_of

type OneForEach = Sequence[TimeSeries] | None


def one_for_each(kind: str, covariates: Series | None, series: Sequence[TimeSeries]) -> OneForEach:
    """Covariates that suit their series."""
    if covariates is None:
        return None
    covariates = (
        [covariates] * len(series) if isinstance(covariates, TimeSeries) else as_list(covariates, kind)
    )
    if len(covariates) != len(series):
        raise ValueError(f"{kind} has {len(covariates)} entries for {len(series)} series.")
    for number, (each, target) in enumerate(zip(covariates, series, strict=True)):
        values_of(each, name := f"The {kind} series of Series {number}")
        if each.freq != target.freq:
            raise ValueError(f"{name} has the frequency {each.freq_str}, and its target {target.freq_str}.")
        if each.start_time() > target.end_time() or each.end_time() < target.start_time():
            raise ValueError(
                f"{name} runs from {each.start_time()} to {each.end_time()}, and shares no time with its "
                "target. Effects are learnt from the history, so covariates must cover it."
            )
    return covariates


def check_components(
    kind: str, covariates: OneForEach, fitted: list[str], series: Sequence[TimeSeries]
) -> None:
    """Names may differ from series to series, as elsewhere in darts, but no component may be left out."""
    if covariates is None:
        raise ValueError(f"The model was fitted with the {kind} {fitted}. Pass {kind} here too.")
    for number, (each, target) in enumerate(zip(covariates, series, strict=True)):
        if each.width < len(fitted):
            absent = [name for name in fitted if name not in each.components]
            raise ValueError(
                f"The {kind} of Series {number} lack {absent}, which the model was fitted with, "
                f"for the forecast after {target.end_time()}."
            )


def check_categorical(kind: str, covariates: TimeSeries, categorical: list[str] | None) -> None:
    """Refuse names of categorical components that do not exist."""
    if unknown := [name for name in categorical or () if name not in covariates.components]:
        raise ValueError(
            f"categorical_{kind} names {unknown}, but the components are {list(covariates.components)}."
        )

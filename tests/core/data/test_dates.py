import numpy as np
import pandas as pd
import pytest
from visionts_core import VisionTS
from visionts_core.data.dates import as_dates

from ...interfaces import assert_close, dated

DAYS = pd.date_range("2024-01-01", periods=84)
FORMS = {
    "ISO text": lambda days: days.astype(str),
    "ISO text with a time": lambda days: days.strftime("%Y-%m-%dT%H:%M:%S"),
    "text objects": lambda days: days.astype(str).astype(object),
    "categories": lambda days: days.astype(str).astype("category"),
    "digits": lambda days: days.strftime("%Y%m%d"),
    "day first": lambda days: days.strftime("%d.%m.%Y"),
    "month first": lambda days: days.strftime("%m/%d/%Y"),
    "month names": lambda days: days.strftime("%d %b %Y"),
    "date objects": lambda days: pd.Index(days.date),
    "datetime objects": lambda days: days.astype(object),
    "Arrow stamps": lambda days: days.astype("timestamp[ns][pyarrow]"),
    "Arrow dates": lambda days: pd.Index(days.date, dtype="date32[pyarrow]"),
    "Arrow text": lambda days: days.astype(str).astype("string[pyarrow]"),
}


@pytest.mark.parametrize("form", FORMS)
def test_dates_in_any_form_keep_missing_rows_in_place(form):
    week = [5, 6, 6, 7, 9, 2, 1.0]
    sales = pd.Series(np.tile(week, 12), DAYS).drop(DAYS[[70, 80]])
    assert as_dates(FORMS[form](sales.index), "y").tolist() == sales.index.tolist()
    assert_close(VisionTS().predict([sales.set_axis(FORMS[form](sales.index))], 7)[0], week, 0.1)


def test_a_table_of_covariates_with_dates_as_text_is_joined_by_them():
    price = pd.Series(np.random.default_rng(0).normal(size=84), DAYS)
    history, model = 10 - 3 * price[:77], VisionTS()
    expected = model.predict([history], 7, future_covariates=[price])
    as_text = price.set_axis(DAYS.astype(str))[::-1]
    assert_close(model.predict([history], 7, future_covariates=[as_text]), expected, 1e-9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (["2023-12", "2024-01"], pd.to_datetime(["2023-12-01", "2024-01-01"])),
        (["202312", "202401"], pd.to_datetime(["2023-12-01", "2024-01-01"])),
        (["Dec 2023", "Jan 2024"], pd.to_datetime(["2023-12-01", "2024-01-01"])),
        (["2020-W53", "2021-W01"], pd.to_datetime(["2020-12-28", "2021-01-04"])),
        (["2023Q4", "2024-Q1"], pd.period_range("2023Q4", periods=2, freq="Q")),
    ],
)
def test_months_weeks_and_quarters_are_read(text, expected):
    assert as_dates(pd.Index(text), "y").tolist() == expected.tolist()


def test_zones_survive_and_text_across_a_clock_change_stays_regular():
    hours = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Berlin")
    assert str(as_dates(hours.astype("timestamp[ns, tz=Europe/Berlin][pyarrow]"), "y").tz) == "Europe/Berlin"
    assert as_dates(hours.astype(str), "y").tolist() == hours.tolist()
    days = pd.date_range("2024-10-24", periods=6, tz="Europe/Berlin")
    assert as_dates(days.astype(str), "y").tolist() == days.tz_localize(None).tolist()


@pytest.mark.parametrize(
    "labels",
    [list("abc"), ["1", "2", "3"], ["Jan", "Feb"], ["t-1", "t-2"], [0.5, 1.5], range(202395, 202420)],
)
def test_other_labels_are_left_alone(labels):
    index = pd.Index(list(labels))
    assert as_dates(index, "y") is index


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (["01/02/2024", "01/03/2024", "01/04/2024"], "ambiguous dates such as '01/02/2024'"),
        (["13.02.24", "14.02.24", "15.02.24"], "ambiguous dates such as '13.02.24'"),
        (["2024-01-01", "2024-01-02", "Total"], "'Total' is not a date"),
        ([202311, 202312, 202401], "numbers such as 202311"),
        ([202351, 202352, 202401], "numbers such as 202351"),
        ([20233, 20234, 20241], "numbers such as 20233"),
        ([20240130, 20240131, 20240201], "numbers such as 20240130"),
    ],
)
def test_dates_that_cannot_be_read_safely_are_refused(index, cause):
    with pytest.raises(ValueError, match=f"^Series 0 .*{cause}"):
        VisionTS().periods([pd.Series([1.0, 2, 3], index)])


def test_a_column_vector_is_refused_and_a_list_of_single_points_is_not():
    column = dated(np.arange(30.0)).to_numpy()[:, None]
    with pytest.raises(ValueError, match=r"column of shape \(30, 1\).*each row"):
        VisionTS().periods(column)
    assert VisionTS().periods(list(column)).tolist() == [1] * 30

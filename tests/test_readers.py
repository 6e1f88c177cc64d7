"""Whatever a file holds, a reader gives its content or a one-line cause."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lemmalab.claims.discovery import built_in_claims, find
from lemmalab.claims.instances import read_inputs, read_instance
from lemmalab.errors import InputError
from lemmalab.mdp.fields import read_model
from lemmalab.report.baseline import read_baseline
from lemmalab.report.files import read_record
from lemmalab.report.page import page
from lemmalab.sweeps.spec import read_sweep

ROOT = Path(__file__).parents[1]
SETTINGS = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
ODD = [None, True, -1, 0, 0.5, 2, 1e308, 10**400, float("nan"), "", "1/0", "x\ny", [], [[]], [1, [2]], {}, {"a": 1}]


def instance(path):
    read = read_instance(path)
    return read_inputs(find(read.claim, read.reading, built_in_claims()), read.inputs)


READERS = [
    (instance, "verify/lsvi_ucb/witnesses/B1-signed-measure.json"),
    (instance, "verify/ucrl2_vtr/witnesses/A3-stay-or-switch.json"),
    (read_model, "verify/ucrl2_vtr/witnesses/A3-coin.json"),
    (read_baseline, "tests/released/format-1/baseline.json"),
    (lambda path: page(read_record(path)), "tests/released/format-1/report.json"),
]


@st.composite
def damaged(draw, data):
    """With one value, at any depth, dropped or replaced."""
    if not (isinstance(data, list | dict) and data and draw(st.integers(0, 9))):
        return draw(st.sampled_from(ODD))
    copy = data.copy()
    key = draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    if draw(st.integers(0, 9)):
        copy[key] = draw(damaged(data[key]))
    else:
        del copy[key]
    return copy


def cause(read, path):
    try:
        read(path)
    except InputError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(("read", "file"), READERS)
@SETTINGS
@given(data=st.data())
def test_damaged_json(read, file, data, tmp_path):
    (path := tmp_path / "file.json").write_text(json.dumps(data.draw(damaged(json.loads((ROOT / file).read_bytes())))))
    assert len(cause(read, path).splitlines()) <= 1


@SETTINGS
@given(data=st.data())
def test_a_damaged_sweep(data, tmp_path):
    lines = (ROOT / "examples/appendix-e.toml").read_text(encoding="utf-8").splitlines()
    i = data.draw(st.sampled_from([i for i, line in enumerate(lines) if " = " in line]))
    value = data.draw(
        st.sampled_from(["nan", "-1", "0", "1e400", '"x"', "[]", "[[1]]", "{a = 1}", "true", "2026-01-01", ""])
    )
    lines[i] = f"{lines[i].partition(' = ')[0]} = {value}"
    (path := tmp_path / "file.toml").write_text("\n".join(lines), encoding="utf-8")
    assert len(cause(read_sweep, path).splitlines()) <= 1


@pytest.mark.parametrize(("read", "file"), [*READERS, (read_sweep, "examples/appendix-e.toml")])
def test_a_file_saved_on_windows_is_read(read, file, tmp_path):
    (path := tmp_path / Path(file).name).write_bytes(
        b"\xef\xbb\xbf\r\n" + (ROOT / file).read_bytes().replace(b"\n", b"\r\n")
    )
    assert cause(read, path) == ""

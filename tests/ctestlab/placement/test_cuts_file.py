import numpy as np
import pandas as pd
import pytest

from ctestlab.calibration.scoring import score
from ctestlab.errors import InputError
from ctestlab.placement import read_cuts, with_bands
from ctestlab.tables import write_table

CUTS = pd.DataFrame({"band": ["Débutant", "2", "B1+"], "lower": [np.nan, -0.5, 1.25]})


@pytest.fixture
def typed(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "cuts.csv").write_bytes(text.encode(encoding))
        return tmp_path / "cuts.csv"

    return write


@pytest.mark.filterwarnings("error", "ignore:.*read as cp1252")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("band,lower\nDébutant,\n2,-0.5\nB1+,1.25\n", "utf-8"),
        ("band,lower\nDébutant\n2,-0.5\nB1+,1.25", "utf-8-sig"),
        ("Band;Lower\r\nDébutant;\r\n2;-0,5\r\nB1+;1,250\r\n;\r\n", "cp1252"),
        ("band\tlower\nDébutant\t-\n2\t−0.5\nB1+\t+1.25\n", "utf-16"),
        ("band, lower\nDébutant, -inf\n2, -.5\n B1+ , 1.25\n", "utf-8"),
        ("Autumn cuts,,\n\ncourse,room,cut\nB1+,7,1.25\n2,8,-0.5\nDébutant,9,NA\n", "utf-8"),
    ],
)
def test_files_as_people_save_them(typed, calibration, text, encoding):
    pd.testing.assert_frame_equal(read_cuts(typed(text, encoding), calibration), CUTS)


@pytest.mark.parametrize("name", ["cuts.csv", "cuts.xlsx"])
def test_what_the_command_writes(tmp_path, calibration, name):
    cuts = CUTS.assign(band=["NA", "=1+1", "-A1"])
    write_table(cuts.assign(low=0.0, high=2.0), tmp_path / name)
    pd.testing.assert_frame_equal(read_cuts(tmp_path / name, calibration), cuts)


def test_a_table_is_read_as_its_file_is_with_every_digit(calibration):
    cuts = CUTS.assign(lower=CUTS["lower"] / 7)
    pd.testing.assert_frame_equal(read_cuts(cuts[::-1], calibration), cuts, atol=1e-12, rtol=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("band,start\na,\nb,1", "has the columns 'band' and 'start'"),
        ("a,\nb,1", "no row of headings"),
        ("band,lower\n", "nothing below the headings"),
        ("band,lower\na,-3\nb,0", "row 2.*below -3 would have no band"),
        ("band,lower\na,", "only one band"),
        ("band,lower\na,\n,1", "row 3, column A.*no name"),
        ("band,lower\na,\nb,0\nB,1", "row 4.*'B' comes twice"),
        ("band,lower\na,\nb,0 to 1", "row 3, column B.*'0 to 1' is no number"),
        ("band,lower\na,\nb,inf", "'inf' is no number"),
        ("band,lower\na,\nb,\nc,1", "rows 2 and 3.*only the weakest"),
        ("band,lower\na,\nb,1\nc,0.5", "rows 3 and 4.*do not rise from '1' to '0.5'"),
        ("band,lower\na,\nb,1\nc,1", "do not rise"),
        ("band,lower\na,\nb,-0,5", "row 3.*no heading"),
        ("band,lower\na,\nb,40\nc,65", "row 4.*65 is no ability.*head the column score"),
        ("band,score\na,\nb,40", "Add a column passages"),
        ("band,score,passages\na,,t1\nb,40%,", "'40%' is no number"),
        ("band,score,passages\na,,t1 t99\nb,9,", "row 2.*no passage 't99'"),
        ("band,score,passages\na,,t1\nb,21,", "row 3.*from 1 to 20"),
        ("band,score,passages\na,,t1\nb,0.5,", "no band can begin at 0.5"),
    ],
)
def test_faults_name_their_place(typed, calibration, text, message):
    with pytest.raises(InputError, match=message):
        read_cuts(typed(text), calibration)


def test_raw_scores_band_people_exactly_as_on_paper(typed, bank, calibration):
    people = score(calibration, bank.study(np.linspace(-2, 2, 300), np.tile([3, 1], (300, 1))))
    cuts = read_cuts(typed('band,score,passages\na,0,"t1, t3"\nb,15,\nc,28,'), calibration)
    assert {14, 15, 27, 28} <= set(people["correct"])
    expected = np.take(list("abc"), np.digitize(people["correct"], [15, 28]))
    assert with_bands(people, cuts)["band"].tolist() == expected.tolist()

import pytest

from reeltext.errors import ReeltextError
from reeltext.formats.predictions import score_file
from reeltext.tasks.catalog import TASKS


def scored(tmp_path, task, text):
    (tmp_path / "p.csv").write_text(text)
    return score_file(tmp_path / "p.csv", TASKS[task])


def test_columns_go_by_the_names_that_import_takes(tmp_path, capsys):
    text = "Video,Prediction,Answer,Answer 2,Tags,Modle\nv,b,a,b,Hard,m\nv,x,a,,,m\nTotal,,,,,\n"
    found = scored(tmp_path, "needle", text)
    assert [row["accuracy"] for row in found.rows] == [1, 0]
    accuracy = {row.tag: row for row in found.standings if row.metric == "accuracy"}
    assert (accuracy[None].n_videos, accuracy["hard"].value) == (1, 1)
    said = capsys.readouterr().err
    assert "Line 4 is a row of totals" in said
    assert "not used: modle" in said


def test_a_public_set_s_name_brings_its_rules_however_it_is_spelt(tmp_path, capsys):
    text = "prediction,answer,dataset\nthe two,2,M4-ViteVQA\nthe two,2,mine\n"
    assert [row["accuracy"] for row in scored(tmp_path, "needle", text).rows] == [1, 0]
    assert "No rules are known for the dataset 'mine'" in capsys.readouterr().err


@pytest.mark.parametrize("values", ["10, 20, 30", "10;20;30", "10 → 20 → 30", "[10, 20, 30]"])
def test_values_may_be_typed_with_separators(tmp_path, values):
    (row,) = scored(tmp_path, "dynamics", f'prediction,values\n"10, 20, 30","{values}"\n').rows
    assert (row["values"], row["event_f1"]) == (["10", "20", "30"], 1)


def test_values_that_could_be_one_number_are_refused(tmp_path):
    with pytest.raises(ReeltextError, match="one value or several"):
        scored(tmp_path, "dynamics", 'prediction,values\nx,"100,200"\n')


def test_a_time_that_a_spreadsheet_saved_is_that_time(tmp_path):
    text = "prediction;target;duration\n1.25E+02;1,5;10:00\n12,5;1;600\n1,00E+02;1;600\n"
    assert [row["seconds"] for row in scored(tmp_path, "grounding", text).rows] == [125, 12.5, 100]


def test_multiple_choice_takes_options_as_import_does(tmp_path):
    text = "prediction,answer,A,B\nThe answer is B,B,x,y\nx,y,x,y\nHm,A,x,y\n"
    rows = scored(tmp_path, "multiple_choice", text).rows
    assert [(row["chosen"], row["accuracy"]) for row in rows] == [("B", 1), ("A", 0), (None, 0)]
    with pytest.raises(ReeltextError, match=r"line 2: .*takes 2 to 26 options"):
        scored(tmp_path, "multiple_choice", "prediction,answer\nA,A\n")

import pytest

from reeltext.tasks.built_in.frame_ocr import FrameOcr, FrameOcrCase


def score(reference, prediction):
    return FrameOcr().score(FrameOcrCase(reference=reference, prediction=prediction), [])


@pytest.mark.parametrize(
    ("reference", "prediction", "cer", "wer", "cer_videodb"),
    [
        ("", "", 0.0, 0.0, 1.0),
        ("", '""', 0.0, 0.0, 1.0),
        ("", "abc", 1.0, 1.0, 1.0),
        ("Hello", "Hi World vka", 2.0, 3.0, 2.0),
        ("EXIT 9", "exit 9", 0.666667, 0.5, 0.666667),
        ("EXIT 9", '"EXIT\n9"', 0.0, 0.0, 0.0),
        ("EXIT 9", "", 1.0, 1.0, 1.0),
        (
            "TRADER JOE'S Organic REDUCED FAT C CONU CNBC",
            "TRADER JOE'S Organic REDUCED FAT COCONUT CNBC",
            0.045455,
            0.25,
            0.045455,
        ),
        (
            "TRADER JOE'S Organic REDUCED FAT C CONU CNBC",
            "CNBC TRADER JOE'S. rgani REDUCEDFAT e CONU",
            0.340909,
            0.875,
            0.340909,
        ),
    ],
)
def test_error_rates(reference, prediction, cer, wer, cer_videodb):
    result = score(reference, prediction)
    found = (result.cer, result.wer, result.cer_videodb)
    assert found == pytest.approx((cer, wer, cer_videodb), abs=1e-6)
    assert result.accuracy == pytest.approx((1 - cer) * 100, abs=1e-3)


def test_videodb_columns_keep_its_code_points_and_spaces():
    result = score("开会Ａ", "开会A")
    assert (result.cer, result.wer) == (0, 0)
    assert (result.cer_videodb, result.wer_videodb) == (pytest.approx(1 / 3), 1)


def test_word_f1_ignores_order_and_counts_repeats():
    assert score("a b c", "c a b").word_f1 == 1
    assert score("a a b", "a b").word_f1 == pytest.approx(0.8)


def test_a_refusal_is_wrong_even_on_a_frame_without_text():
    assert score("", None).accuracy == 0

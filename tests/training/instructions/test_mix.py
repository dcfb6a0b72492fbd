from collections import Counter

from reeltext.asking.request import View
from reeltext.training.instructions.mix import mix
from reeltext.training.instructions.views import Turn, example_of
from tests.support.items import a_question, a_video


def examples(name, count):
    turns = (
        Turn(kind="needle", view=View(), prompt=str(n), reply="", item=a_question())
        for n in range(count)
    )
    return [example_of(name, [a_video(9)], [turn], dialogue=False) for turn in turns]


ALL = [*examples("elite_set", 10), *examples("video_time", 10), *examples("video_text_qa", 10)]
WEIGHTS = {"elite_set": 1, "video_time": 2.5, "video_text_qa": 0.3, "video_text_cap": 4}


def test_a_weight_is_how_often_each_example_appears():
    mixed = mix(ALL, WEIGHTS, 0)
    assert Counter(e.set_name for e in mixed) == {
        "elite_set": 10,
        "video_time": 25,
        "video_text_qa": 3,
    }
    assert set(Counter(e.id for e in mixed if e.set_name == "video_time").values()) == {2, 3}


def test_a_weight_of_zero_leaves_a_set_out():
    assert mix(ALL, dict.fromkeys(WEIGHTS, 0), 0) == []


def test_elite_set_comes_last():
    assert [example.stage for example in mix(ALL, WEIGHTS, 0)] == [1] * 28 + [2] * 10


def test_only_the_seed_decides_the_order():
    assert mix(ALL, WEIGHTS, 0) == mix(ALL[::-1], WEIGHTS, 0) != mix(ALL, WEIGHTS, 1)

import pytest

from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.costs import CostModel
from reeltext.evaluation.sweeps import expand, parse_grid, sweeps
from reeltext.evaluation.trials import plan_trials
from reeltext.files import write_text
from reeltext.models.local.features import FeatureCache
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from tests.support.scripted import Scripted

NEEDLE = TASKS["needle"]


@pytest.fixture
def study(tmp_path, cast):
    cast.add(study := StudyFolder.create(tmp_path / "empty"), "m")
    return study


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("8,32", [8, 32]),
        ("[8, 32]", [8, 32]),
        ("0.5, 1,", [0.5, 1]),
        ("True,false", [True, False]),
        ("off, low", ["off", "low"]),
        ("[2],[2,10]", [[2], [2, 10]]),
        ('"Well, {question}","{question}"', ["Well, {question}", "{question}"]),
        ("Be brief", ["Be brief"]),
        ("2024-01-01", ["2024-01-01"]),
    ],
)
def test_values_are_read_as_people_type_them(text, values):
    assert parse_grid([f"Needle.max-frames = {text}"], []) == {"needle.max_frames": values}


def test_set_takes_its_commas_as_text():
    assert parse_grid([], ["system_prompt=Read, then say"]) == {"system_prompt": ["Read, then say"]}


@pytest.mark.parametrize(
    ("swept", "cause"),
    [
        (["frames.size"], "sets nothing"),
        (["system_prompt=Read well, then say"], "Quote each value"),
        (["needle.max_frame=8"], "needle.max_frame: unknown key"),
        (["frames.size=384,1"], "frames.size: Input should be greater"),
        (["colour=red"], "colour: unknown key"),
        (["timeline.engine=easyocr"], "the same for all models"),
        (["tasks.multiple_choice.rotat=false"], "rotat: unknown key"),
        (["tasks.multiple_choice.generate=true"], "the same for all models"),
        ([f"{key}={list(range(1, 18))}" for key in ("seed", "max_frames")], "over the limit"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(study, swept, cause):
    with pytest.raises(ReeltextError, match=cause):
        expand(study, ["m"], parse_grid(swept, []))
    assert study.registry.registered() == ["m"]


def test_each_setting_gets_a_file_that_follows_its_base(study, cast):
    names = expand(study, ["m"], {"needle.max_frames": [8, 32], "system_prompt": ["Read well."]})
    labels = [study.registry.label(name) for name in names]
    assert [study.registry.register(name) for name in names * 2] == labels * 2
    ((sweep,), first) = sweeps(study), labels[0]
    assert (sweep.base, sweep.keys) == ("m", ["needle.max_frames"])
    assert sweep.label(first) == "system_prompt=Read well., needle.max_frames=8"
    assert study.registry.find(first).fingerprint() != study.registry.find("m").fingerprint()
    cast.add(study, "m", more="retries = 1")
    assert study.registry.find(first).spec.retries == 1


def test_settings_whose_names_end_alike_get_files_of_their_own(study):
    names = [expand(study, ["m"], {key: [8]})[0] for key in ("max_frames", "needle.max_frames")]
    assert len({study.registry.register(name) for name in names}) == 2


def test_a_variant_of_itself_is_a_mistake(study):
    write_text(study.models / "loop.toml", 'variant_of = "loop"')
    with pytest.raises(ReeltextError, match="variant of itself"):
        study.registry.find("loop")


def test_a_higher_rate_keeps_the_frames_of_a_lower_one(built, cast):
    cast.add(built, "m")
    names = expand(built, ["m"], {"needle.fps": [0.25, 0.5, 2]})
    few, usual, many = (plan_trials(built, NEEDLE, "talks", n)[0].request.view.times for n in names)
    assert (few, usual) == ((0, 4, 8), (0, 2, 4, 6, 8, 10))
    assert many == tuple(step / 2 for step in range(24))


def test_a_dry_run_counts_once_what_variants_share(built, cast):
    cast.add(built, "m", Scripted(), references="true")
    names = expand(built, ["m"], {"needle.max_frames": [2, 6, 32]})
    rows = CostModel(built, names, [NEEDLE], ["talks"]).dry_run(None, None)
    asked = len(plan_trials(built, NEEDLE, "talks"))
    assert [(row["model"], row["requests"]) for row in rows] == [
        ("m.max_frames-2", asked),
        ("m.max_frames-2", 2 * asked),
        ("m.max_frames-6", asked),
        ("m.max_frames-32", 0),
    ]
    assert built.registry.registered() == ["m"]


def test_a_sweep_over_three_frame_counts_encodes_no_frame_twice(built, tiny, monkeypatch):
    write_text(built.models / "m.toml", f'provider = "transformers"\nmodel = "{tiny("smolvlm")}"')
    encoded, create = [], FeatureCache.__init__

    def counting(cache, folder, encode, *rest):
        def counted(shots, view):
            encoded.extend(image.tobytes() for (image,) in shots)
            return encode(shots, view)

        create(cache, folder, counted, *rest)

    monkeypatch.setattr(FeatureCache, "__init__", counting)
    shown = 0
    for name in expand(built, ["m"], {"needle.max_frames": [2, 3, 6], "needle.max_tokens": [1]}):
        request = plan_trials(built, NEEDLE, "talks", name)[0].request
        (outcome,) = Runner(built).ask(name, [request], "sweep")
        shown += len(outcome.times)
    pictures = {frame.tobytes() for frame in request.view.video.frames_at(request.view.times)}
    assert shown == 11
    assert len(encoded) == len(set(encoded)) == len(pictures)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.metrics.time_parser import parse_time


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        ("754", 754),
        ("754.5s", 754.5),
        ("At 12:34", 754),
        ("1:02:03", 3723),
        ("about 12 minutes and 34 seconds in", 754),
        ("2 min", 120),
        ("1,205 - 1,230 seconds", 1205),
        ("The score is 3-1 from 600 to 630 seconds", 600),
        ('The sign "Open 9:30" appears at 45 seconds.', 45),
        ("Frame 12", None),
        ("In frame 12, at 432s.", 432),
        ("I cannot tell.", None),
        ("99999 seconds", None),
        ("", None),
        ("0", 0),
        ("45.", 45),
        ("Time:45s", 45),
        ("Timestamp:01:05", 65),
        ('{"time":45}', 45),
        ("时间：45秒", 45),
        ('"45 seconds".', 45),
        ("**1:05**", 65),
        ("00:12:34.5", 754.5),
        ("12:34-12:50", 754),
        ("1h02m03s", 3723),
        ("1 hour, 2 minutes and 3 seconds", 3723),
        ("2m30", 150),
        ("1.1 hours", 3960),
        ("between 1 and 2 minutes", 60),
        ("10s, 20s, 30s", 10),
        ("45 seconds and 2 minutes", 45),
        ("600-630", 600),
        ("two minutes and forty-five seconds", 165),
        ("one hundred and twenty seconds", 120),
        ("two and a half minutes", 150),
        ("half a minute in", 30),
        ("the 45-second mark", 45),
        ("at the 90th second", 90),
        ("The score is 3-1 at 600", 600),
        ("Gate B12 shows at 300", 300),
        ("It's the sign 'Open 24 hours', and it's at 45s", 45),
        ("“Exit 9” appears", None),
        ("the 12th frame", None),
        ("Frames 12 to 14", None),
        ("Frame #12 (432 s)", 432),
        ("Frame 12: 432", 432),
        ("frame 12.", None),
        ("The video has a duration of 4000 seconds. It shows for 5 seconds, from 80 s.", 80),
        ("It opens at 9:30 AM", None),
        ("-5 seconds", None),
        ("4000 s", 4000),
        ("第45秒", 45),
        ("9" * 400, None),
        ("It is not visible at 60 s, but shows at 95 s.", 95),
        ("It does not appear until 95 seconds.", 95),
        ("The frames run from 0 s to 600 s. It shows at 95 s.", 95),
        ("At 60 s there is a door. The text first appears at 95 s.", 95),
        ("At 60 s there is a door. At 95 s there is a sign.", None),
        ("Start: 95 s\nEnd: 100 s", 95),
        ("DO NOT ENTER appears at 95 s", 95),
        ("The sign shows Gate 47", None),
        ("47 people wait", None),
        ("2 dakika", None),
        ("at 2 dakika", None),
        ("1 minute 35 saniye", None),
        ("eine Minute und 35 Sekunden", None),
        ("一分35秒", None),
        ("1分半", 90),
        ("a minute and a half", 90),
        ("ten to twenty seconds", 10),
        ("1 минута 35 секунд", 95),
        ("90到100秒", 90),
        ("90,95 s", None),
        ("Gate 4 120 seconds", None),
        ("at 1\u202f295 s", 1295),
        ("00:01:35,500", 95.5),
        ("1'35\"", 95),
        ("10 seconds before the end", None),
        ("in the last 10 seconds", None),
        ("\\boxed{95 \\text{ seconds}}", 95),
        ('{"frame": 12}', None),
        ('It is {"frame": 12}', None),
        ('{"frame": 12, "text": "Open 9:30", "timestamp": 95}', 95),
        ('{"end": 99, "start": 95}', 95),
        ('{"start_ms": 95000}', 95),
        ('{"minutes": 1, "seconds": 35}', 95),
        ('{"events": [{"start_time": "1:35"}]}', 95),
        ("{'time': '01:35'}", 95),
        ("[10, 20, 200, 80]", None),
        ("1e2", None),
        ("Answer: 95\n\nIt stays until 120 s.", 95),
    ],
)
def test_replies(reply, seconds):
    assert parse_time(reply, 4000) == seconds


@given(st.integers(0, 20_000), st.sampled_from(["{}", "At {}.", 'Frame 3 shows "7 s" at {}']))
def test_every_spelling_of_a_time_reads_back(total, sentence):
    hours, minutes, seconds = total // 3600, total // 60 % 60, total % 60
    for spelling in (
        f"{total}",
        f"{total:,} seconds",
        f"{total // 60}:{seconds:02}",
        f"{hours}:{minutes:02}:{seconds:02}",
        f"{hours} h {minutes} min {seconds} sec",
    ):
        assert parse_time(sentence.format(spelling), 20_000) == total


@given(st.text("0123456789:.,- smh\"'frame", max_size=40) | st.text(max_size=40))
def test_any_reply_gives_a_time_in_the_video_or_none(reply):
    seconds = parse_time(reply, 100)
    assert seconds is None or 0 <= seconds <= 100

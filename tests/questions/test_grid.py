from reeltext.questions.grid import on_grid
from reeltext.text.span import Sample, Span


def test_generators_see_whole_samples_and_a_question_gets_the_true_frames():
    lives = {"Lap 17": (0.28, 2.2, 1.0), "Pit stop": (2.2, 2.72, 2.33), "Lap 18": (2.72, 3.5, 3.4)}
    spans = [
        Span(text=text, start=start, end=end, time=time, box=(0, 0, 9, 9), confidence=1)
        for text, (start, end, time) in lives.items()
    ]
    samples = [Sample(time=time, change=0, read=True) for time in range(4)]
    snapped, off_grid = on_grid(spans, samples, 3.5)
    assert [(span.start, span.end, span.time) for span in snapped] == [(1, 3, 1), (3, 3.5, 3)]
    assert [span.text for span in off_grid.glimpses] == ["Pit stop"]
    assert off_grid.sharpened((1, 3), snapped[:1]) == (0.28, 2.2)

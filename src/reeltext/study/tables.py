"""The declared tables of a study."""

from typing import Any

from reeltext.study import records
from reeltext.study.item_types import CLIP_CAPTIONS as CLIP_CAPTIONS
from reeltext.study.item_types import DYNAMICS_REFERENCES as DYNAMICS_REFERENCES
from reeltext.study.item_types import FRAME_REFERENCES as FRAME_REFERENCES
from reeltext.study.item_types import QUESTIONS as QUESTIONS
from reeltext.study.table import Field as Field
from reeltext.study.table import ItemType as ItemType
from reeltext.study.table import Row as Row
from reeltext.study.table import Table as Table

VIDEOS = Table("videos", records.Video)
FRAMES = Table("frames", records.VideoSample)
TEXT_SPANS = Table("text_spans", records.VideoSpan)
SHOTS = Table("shots", records.Shot)
KEY_FRAMES = Table("key_frames", records.KeyFrame)
FRAME_FUNNEL = Table("frame_funnel", records.FunnelCount)
QUESTION_FUNNEL = Table("question_funnel", records.FunnelCount)
DRAFT_QUESTIONS = Table("draft_questions", records.Question)
JOINED_CLIPS = Table("joined_clips", records.JoinedClip)
JOINED_QUESTIONS = Table("joined_questions", records.JoinedQuestion)
MOMENTS = Table("moments", records.Moment)

ITEM_TABLES: tuple[ItemType[Any], ...] = (QUESTIONS, DYNAMICS_REFERENCES, FRAME_REFERENCES)
"""The test items that the builder writes. `tasks.catalog.ITEM_TYPES` adds the tasks' own."""

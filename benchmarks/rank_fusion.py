"""A plain rival of the weighted ranking: reciprocal rank fusion of words, meaning and picture."""

import numpy as np
from scipy.stats import rankdata

from reeltext.retrieval.candidates import Candidates
from reeltext.retrieval.evidence import EvidenceIndex
from reeltext.retrieval.query import Query
from reeltext.text.span import WHOLE

_DAMPING = 60
"""The constant of Cormack, Clarke and Buettcher (2009)."""


def fused_times(index: EvidenceIndex, question: str) -> list[float]:
    """A video's moments, the best first. A moment ranks by its best text, and by its picture."""
    texts, pictures = index.blocks.spans, index.pictures
    rows = Candidates.of(texts, pictures.times if pictures else (), WHOLE)
    words = {id(m.span): m.score for m in index.blocks.rank(Query.of_question(question))}
    lists = [rows.by_moment([words.get(id(text), 0.0) for text in texts])]
    if index.embed and texts:
        meanings = index.embed([text.text for text in texts])
        lists.append(rows.by_moment(meanings @ index.embed([question])[0]))
    if pictures:
        places = [pictures.place(time) for time in rows.times]
        lists.append(pictures.match(question)[places].astype(float))
    fused = np.sum([(each > 0) / (_DAMPING + rankdata(-each, "dense")) for each in lists], axis=0)
    return list(dict.fromkeys(rows.times[np.lexsort((rows.times, -fused))].tolist()))

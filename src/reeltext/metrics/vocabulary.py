"""The small words by which a reply frames, denies or hedges its answer, in common languages.

A word that is missing here counts as content, which can cost a right reply its credit.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


ARTICLES = _words("the a an der die das ein eine le la les un une el los las una il o")
LINKS = _words(
    "is are was were be its says say said reads read shows show showed displays states called "
    "named titled ist sind lautet steht zeigt est sont dit indique es son dice muestra è é diz "
    "это написано 是 为 為 叫 着 著 は هو هي là"
)
"""Words after which a sentence gives its answer."""
FRAMING = (
    ARTICLES
    | LINKS
    | _words(
        "it this that these those there here they he she his her their them i we you my which "
        "what who whose when where how why of in on at to for from by with as about around into "
        "am been being has have had do does did will would can could should may might must thats "
        "theres im but so because since while if then also both just only exactly approximately "
        "roughly clearly likely probably most therefore thus hence according based given see seen "
        "think believe looks like seems appear appears appeared shown showing displayed written "
        "printed listed mentioned indicated indicates labeled labelled marked stated visible "
        "located reading saying spelled answer correct text word words name number value video "
        "clip image images picture frame frames screen scene sign yes sure dr mr mrs ms prof "
        "antwort auf im dem den réponse sur dans de du cest respuesta en del risposta resposta "
        "ответ на в 答 案 的 了 上 中 在 写 寫 显 示 这 這 那 和 有 है हैं"
    )
)
"""Words that carry no answer of their own."""
DENIALS = _words(
    "not no never neither nor none nothing cannot cant unable without isnt arent wasnt werent "
    "doesnt dont didnt wont couldnt wouldnt hasnt havent wrong incorrect false absent missing "
    "excluded eliminated eliminates rulesout ruleout ruledout "
    "unclear unknown impossible unlikely nicht kein keine keinen nein nie pas non nest aucun "
    "não nunca ni niet geen inte ikke nej nem ei değil yok tidak bukan không не нет ні нема "
    "δεν όχι لا ليس ليست لم لن نیست לא אין नहीं 不 没 沒 非 无 無 未"
)
DENYING_PARTS = ("ない", "ません", "なく", "아니", "아닙", "아님", "않", "없", "ไม่")
"""Denials in scripts where they are part of a longer run of letters."""
ALTERNATIVES = _words("or either versus vs oder ou o oppure или або 或 还 還 또는 أو یا או या")
HEDGES = _words("maybe perhaps possibly alternatively otherwise vielleicht quizás возможно")
CORRECTIONS = _words("wait actually correction sorry oops")
CONCLUSIONS = _words(
    "so therefore thus hence total sum difference gives equals result = now currently finally"
)
CONTRASTS = _words(
    "but however whereas while because although though sondern aber mais pero но 而 但"
)
"""Words that begin a new clause."""
RELATIONS = _words(
    "than except besides unlike instead before after above below under over beneath behind near "
    "beside next between least beyond until"
)
"""Words after which a text is a bound or a landmark, as in "more than 12" or "next to Oslo"."""
ABBREVIATIONS = {
    "street": "st",
    "avenue": "ave",
    "road": "rd",
    "boulevard": "blvd",
    "doctor": "dr",
    "mister": "mr",
    "professor": "prof",
    "versus": "vs",
    "grey": "gray",
}

"""Groups answers that say the same thing in nearly the same words."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

LIKENESS = 0.7
# A TA must be able to read all that one click marks.
MAX_WORDINGS = 8
MAX_WORDS = 400
MAX_CANDIDATES = 30

_WORD = re.compile(r"[\w'’]+(?:\.\d+)?|[<>=≤≥]")
# One of these can reverse an answer while the rest stays the same.
_DECISIVE = re.compile(
    r"no|not|never|cannot|\w+n['’]t|bias\w*|variance|(over|under|increas|decreas|high|low|larg|small)\w*"
    r"|more|less|most|least|better|worse|.*\d.*|[<>=≤≥]"
)


@lru_cache(maxsize=16)
def group_texts(texts: tuple[str, ...]) -> list[list[int]]:
    """Each group as indices into `texts`. Every member is like the group's first, so that groups never drift."""
    words = [_WORD.findall(text.casefold()) for text in texts]
    decisive = {word for word in set().union(*words) if _DECISIVE.fullmatch(word)}
    pairs = [set(pairwise(["", *each, ""])) if len(each) <= MAX_WORDS else set() for each in words]
    frequency = Counter(pair for each in pairs for pair in each)
    rarity = {pair: place for place, pair in enumerate(sorted(frequency, key=lambda pair: (frequency[pair], pair)))}
    ranked = [set(map(rarity.__getitem__, each)) for each in pairs]
    groups: list[list[int]] = []
    open_groups: dict[tuple[str, ...], dict[int, list[int]]] = {}
    for index, own in enumerate(ranked):
        holders = open_groups.setdefault(tuple(word for word in words[index] if word in decisive), {})
        # Two sets this alike must share one of their rarest few members.
        rarest = sorted(own)[: int(len(own) * (1 - LIKENESS)) + 1]
        candidates = Counter(number for pair in rarest for number in holders.get(pair, [])[-MAX_CANDIDATES:])
        for number, _ in candidates.most_common(MAX_CANDIDATES):
            group = groups[number]
            shared = len(own & ranked[group[0]])
            if len(group) < MAX_WORDINGS and shared >= LIKENESS * (len(own) + len(ranked[group[0]]) - shared):
                group.append(index)
                break
        else:
            for pair in rarest:
                holders.setdefault(pair, []).append(len(groups))
            groups.append([index])
    return groups


def differences(first: str, text: str) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it departs from `first`. Words that it leaves out show as a caret."""
    if first == text:
        return [(text, False)]
    theirs, ours = (re.findall(r"\S+\s*", each) for each in (first, text))
    matcher = SequenceMatcher(a=[word.strip() for word in theirs], b=[word.strip() for word in ours])
    return [("".join(ours[start:end]) or "‸", tag != "equal") for tag, _, _, start, end in matcher.get_opcodes()]

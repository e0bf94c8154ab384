"""Have the reranker read the best hits together with the question."""

import re

from ...embedding.choice import choose_reranker, is_multilingual
from ...embedding.reranker import is_short_enough, rerank_logits
from ...items.corpus import Corpus
from ...items.document import ItemKind
from ...pipeline.call import ToolCall
from .arguments import SearchArguments
from .ranking import Ranking
from .relevance import RERANKED_HITS, rerank_weight

_SECONDS_TO_ANSWER = 0.5

_SAMPLE_CHARS = 600
_LEAST_WORDS = 4
_LEAST_WORD_SHARE = 0.6
_PLAIN_WORD = re.compile(r"""[(\["'“‘*_]*[^\W\d_]+(?:[-'’][^\W\d_]+)*[)\]"'”’*_.,;:!?]*""")


async def rerank(call: ToolCall, arguments: SearchArguments, query: str, ranking: Ranking) -> None:
    """Rerank the best of a ranking if the caller asked for that, or left it open and they are English prose."""
    if not _may_be_wanted(call, arguments):
        return
    corpus = ranking.corpus
    positions = await call.in_thread(lambda: ranking.best(RERANKED_HITS))
    best_items: list[int] = ranking.items[positions].tolist()
    is_prose = _is_prose(corpus, best_items)
    if not best_items or not (is_prose or arguments.rerank):
        return
    # The hits decide, not the corpus: English documents may lie among others.
    texts = (Corpus.inline([query]), Corpus.inline([corpus.texts[index] for index in best_items]))
    is_english = not await is_multilingual(call, call.models, "auto", texts)
    if not arguments.rerank and (not is_english or arguments.model == "multilingual"):
        return

    reranker = await choose_reranker(call, call.models)
    if reranker is None:
        return
    if not await call.in_thread(lambda: is_short_enough(reranker, query)):
        call.note_once("The query is too long for the reranker, so the hits are not reranked or graded.")
        return
    if not is_english:
        call.note_once("The reranker reads only English well, so `relevance` is unreliable here.")
    passages = await call.in_thread(lambda: [ranking.text_to_judge(position) for position in positions.tolist()])
    logits = await rerank_logits(call, reranker, query, passages, reserve=_SECONDS_TO_ANSWER)
    if logits is None:
        call.note_once("There was no time left to rerank. Make the same call again.")
        ranking.is_complete = False
        return
    ranking.blend_in(positions, logits, rerank_weight(passages), is_graded=is_prose and is_english)


def _may_be_wanted(call: ToolCall, arguments: SearchArguments) -> bool:
    if arguments.rerank is not None:
        return arguments.rerank
    return bool(arguments.paths) and arguments.match == "auto" and not call.models.has_one_model


def _is_prose(corpus: Corpus, indices: list[int]) -> bool:
    """Whether the best of these items, and most of them, are running text."""
    verdicts = [_is_prose_item(corpus, index) for index in indices]
    return bool(verdicts) and not corpus.document(indices[0]).is_code and 2 * sum(verdicts) > len(verdicts)


def _is_prose_item(corpus: Corpus, index: int) -> bool:
    if corpus.document(index).is_code or corpus.kind(index) is ItemKind.TEMPLATE:
        return False
    return is_running_text(corpus.texts[index])


def is_running_text(text: str) -> bool:
    """Whether a text is mostly plain words."""
    tokens = text[:_SAMPLE_CHARS].split()
    plain_words = sum(_PLAIN_WORD.fullmatch(token) is not None for token in tokens)
    return plain_words >= _LEAST_WORDS and plain_words >= _LEAST_WORD_SHARE * len(tokens)

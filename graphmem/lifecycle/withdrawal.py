"""Works out what a withdrawn consent takes from a space."""

from dataclasses import replace
from typing import Any

from graphmem.language.passages import keywords, terms
from graphmem.language.secrets import REMOVED
from graphmem.lifecycle import cutting
from graphmem.lifecycle.eraser import Eraser
from graphmem.riskmap.atlas import Atlas
from graphmem.riskmap.lexicon import Sentence
from graphmem.state import standing
from graphmem.store.records import Claim, MessageRecord
from graphmem.writing import screening, sensitivity
from graphmem.writing.extraction.statement import Statement


def as_statement(claim: Claim, text: str, atlas: Atlas) -> Statement:
    concept = claim.concept if claim.concept in atlas.map.concepts else ""
    subject = standing.person(claim)
    return Statement(subject=subject, relation=claim.relation, concept=concept, text=text)


def claim_categories(claim: Claim, text: str, atlas: Atlas) -> frozenset[str]:
    return screening.draft(as_statement(claim, text, atlas), atlas).categories


def erase_categories(eraser: Eraser, categories: frozenset[str]) -> None:
    atlas, ledger = eraser.atlas, eraser.ledger

    def reveals(text: str) -> bool:
        return not categories.isdisjoint(screening.categories_of_text(text, atlas))

    def plain(metadata: dict[str, Any]) -> dict[str, Any]:
        return {
            key: value
            for key, value in metadata.items()
            if categories.isdisjoint(screening.categories_of_entry(key, value, atlas))
        }

    def is_cut(sentence: Sentence, message: MessageRecord) -> bool:
        is_ending = any((message.id, mention.concept) in ended for mention in sentence.mentions)
        if is_ending or categories & sensitivity.categories(sentence, atlas, message.role):
            if message.role == "user":
                cut_words.setdefault(message.id, set()).update({*terms(sentence.words)} - marks)
            return True
        # A reply takes up the user's words without saying whom they are about.
        return not cut_words.get(answered.get(message.id, ""), set()).isdisjoint(
            terms(sentence.words)
        )

    marks = {*keywords(f"{REMOVED} {screening.WITHHELD}")}
    answered, cut_words = cutting.questions(eraser.before.values()), dict[str, set[str]]()
    facts = eraser.own_facts()
    chosen = [f.id for f in facts if categories & {f.category, *claim_categories(f, f.text, atlas)}]
    cutting.erase_facts(eraser, chosen)
    endings = [e for e in eraser.own_endings() if categories & claim_categories(e, "", atlas)]
    ended = {(ending.message, ending.concept) for ending in endings}
    for ending in endings:
        del ledger.endings[ending.id]
    for fact in eraser.own_facts():
        sources = ledger.sources.get(fact.id, ())
        if (left := tuple(source for source in sources if not reveals(source.text))) != sources:
            ledger.sources[fact.id] = left
        if (metadata := plain(fact.metadata)) != fact.metadata:
            ledger.change(fact.id, metadata=metadata)
    for id, message in eraser.messages.items():
        withheld = [category for category in message.withheld if category not in categories]
        eraser.messages[id] = replace(message, withheld=withheld, metadata=plain(message.metadata))
    cutting.cut_sentences(eraser, is_cut)
    for id, version in list(eraser.versions.items()):
        if version["reading"].get("category") in categories or reveals(version["text"]):
            del eraser.versions[id]

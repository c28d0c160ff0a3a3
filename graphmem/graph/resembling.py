"""The path of a bridge that no walk of the map gave, but similarity on both ends."""

from functools import cached_property

from graphmem.language.embedder import Vectors, embed
from graphmem.model import Step
from graphmem.reading import bridging
from graphmem.reading.holdings import Held, holdings
from graphmem.reading.query import read_query
from graphmem.state.view import View

REQUEST = "the request"


class Resemblance:
    """Of one request, to whatever bears on each fact."""

    def __init__(self, view: View, text: str) -> None:
        self._view, self._text, self._atlas = view, text, view.handle.atlas

    @cached_property
    def _request(self) -> Vectors:
        return read_query(self._text, self._atlas.embedder, self._view.now).vector

    @cached_property
    def _products(self) -> dict[str, tuple[Vectors, float]]:
        """By id, each fact's vector and the first of its features."""
        asked, found = self._atlas.bridges.asked(self._request), {}
        for _, space in holdings(self._view):
            if space.searchable:
                vectors, products = space.index.arrays().vectors, bridging.features(asked, space)[0]
                for held, product in zip(space.searchable, products.tolist(), strict=True):
                    found[held.record.id] = vectors[held.row], product
        return found

    def _through_the_map(self, held: Held) -> list[tuple[Step, ...]]:
        fact, bridges = held.record, self._atlas.bridges
        vector, product = self._products[fact.id]
        asked = bridges.asked(self._request)
        if not (found := bridges.nearest(asked, vector, (fact.relation, held.concept), product)):
            return []
        trigger, concept = found
        condition = self._atlas.map.label(concept)
        link = fact.relation if concept == held.concept else "resembles"
        return [(Step(trigger, "bears_on", condition), Step(condition, link, fact.text))]

    def path(self, held: Held) -> tuple[Step, ...]:
        """Through the map, or through a hazard that the LLM proposed, whichever is nearer."""
        fact = held.record
        ways = self._through_the_map(held) if fact.id in self._products else []
        ways += ((Step(own["hazard"], "bears_on", fact.text),) for own in fact.bridges)
        if len(ways) > 1:
            cosines = embed(self._atlas.embedder, [way[0].source for way in ways]) @ self._request
            ways = [ways[cosines.argmax()]]
        return (Step(REQUEST, "resembles", ways[0][0].source), *ways[0]) if ways else ()

import pytest

from conceptweave.inputs import better_agents
from conceptweave.knowledge.store import Assertion, Graph, write_graph
from conceptweave.language.tagger import shipped_tagger
from conceptweave.request import make_request


@pytest.mark.parametrize(
    ("text", "avoid", "agents"),
    [
        ("A goat is carrying a basket.", [], ["woman", "boy"]),
        ("A goat eats and carries a basket.", ["woman"], ["boy"]),
        ("A horse carries a basket.", [], []),
        ("A goat is carried in a basket.", [], []),
        ("A goat waits while the farmer carries a basket.", [], []),
    ],
)
def test_a_thing_is_doubted_only_as_the_doer_of_what_people_do(tmp_path, text, avoid, agents):
    weights = {"woman": 9, "boy": 4, "porter": 20, "horse": 2}
    write_graph([Assertion(name, "CapableOf", "carry", w) for name, w in weights.items()], tmp_path)
    request = make_request(["basket", "carry_V"], avoid=avoid)
    hops = better_agents(Graph(tmp_path), request, shipped_tagger().tag(text))
    assert [hop.nodes[1] for hop in hops] == agents

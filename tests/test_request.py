import numpy as np
import pytest

from conceptweave import RequestError
from conceptweave.request import make_request, request_from_row


def test_a_row_adds_to_the_avoided_words_and_replaces_the_other_options():
    row = {"concepts": ["dog"], "avoid": ["cat"], "n": 2.0, "max_words": None}
    request = request_from_row(row, {"n": 1, "avoid": ["park"], "max_words": np.int64(9)})
    assert (request.n, request.max_words) == (2, 9)
    assert request.finds_avoided("cats")
    assert request.finds_avoided("parks")


@pytest.mark.parametrize("n", [True, 1.5, "2", float("nan"), float("inf"), 11])
def test_n_is_a_small_whole_number(n):
    with pytest.raises(RequestError, match="whole number"):
        make_request(["dog"], n=n)

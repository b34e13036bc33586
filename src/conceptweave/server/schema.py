"""The API's bodies, as OpenAPI shows them. A request's limits are checked in `request.py`."""

from pydantic import BaseModel, ConfigDict, Field

from conceptweave.result import Sentence


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    concepts: list[str] = Field(examples=[["dog", "frisbee", "catch_V", "throw_V"]])
    n: int = 1
    avoid: list[str] = []
    max_words: int | None = None
    topic: str | None = None
    seed: int | None = None
    ordered: bool = False
    exact: bool = False
    simple: bool = False
    cloze: bool = False


class Reply(BaseModel):
    concepts: list[str]
    sentences: list[Sentence]
    paths: list[list[str]]
    triples: list[list[list[str]]] = Field(description="Each path's edges, as the graph has them.")
    attention: list[float] = Field(description="Each path's share of the model's attention.")
    error: str | None = Field(description="Why there are no sentences.")
    closest: str | None


class Refusal(BaseModel):
    error: str

import random

from conceptweave.language.concepts import Concept
from conceptweave.language.scene import Scene
from conceptweave.search.verify import verify
from conceptweave.training.corpus import gather
from conceptweave.training.examples import make_examples


def test_evaluation_sentences_and_concept_sets_are_kept_out():
    held = Scene((Concept("cat", "N"), Concept("nap", "V")), ("A cat naps.",))
    scenes = [
        Scene((), ("a cat  naps", "a dog barks .", "A dog barks.")),
        Scene((Concept("nap"), Concept("cat")), ("The old cat is napping.",)),
        Scene((), ("Two cats napped in the sun.",)),
    ]
    assert [sentence.text for sentence in gather(scenes, exclude=[held])] == ["A dog barks."]


def test_an_evaluation_set_with_a_phrase_is_kept_out():
    held = Scene((Concept("ice cream"), Concept("melt", "V")), ())
    scenes = [Scene((), ("The ice creams melted.", "The ice melted into the cream."))]
    assert [s.text for s in gather(scenes, exclude=[held])] == ["The ice melted into the cream."]


def test_a_correction_leaves_the_same_sentences_ordinary_example():
    text, cat = "A cat naps.", (Concept("cat"),)
    sentences = gather([Scene((), (text,)), Scene(cat, (text,), rejected=("a nap cats",))])
    examples = [make_examples(s, random.Random(0), epochs=1, emphasis=1) for s in sentences]
    assert [example.rejected for ((_, example),) in examples] == ["", "A nap cats."]


def test_derived_concept_sets_vary_and_their_sentence_meets_them():
    text = "Maria quickly picked up the red tennis balls and gave her tired dog some water."
    (sentence,) = gather([Scene((), (text,))])
    examples = make_examples(sentence, random.Random(0), epochs=300, emphasis=1)
    requests = [example.request for _, example in examples]
    sets = [request.concepts for request in requests]
    assert {len(concepts) for concepts in sets} == set(range(1, 9))
    typed = {str(concept) for concepts in sets for concept in concepts}
    assert {"Maria_N", "quickly_ADV", "pick up_V", "red_ADJ", "tennis ball_N", "dog"} <= typed
    assert not any(verify(request, text, 0).faults for request in requests)
    assert any(r.ordered for r in requests)
    assert any(r.exact for r in requests)

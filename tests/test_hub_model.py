"""Other people's models, under our search."""

import pytest
import transformers

from conceptweave import ConceptweaveError, Generator


def check(result):
    (sentence,) = result.sentences
    girl, fly, kite = (sentence.text[span.start : span.end].lower() for span in sentence.spans)
    assert (girl[:4], fly[:2], kite[:4]) == ("girl", "fl", "kite")
    assert sentence.text[-1] in ".!?"


def test_an_encoder_decoder_by_name():
    check(Generator(model="google/flan-t5-small").generate(["girl", "fly_V", "kite"]))


def test_a_causal_model_with_the_default_prompt_and_with_its_own():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    for prompt in (None, "Words: {concepts}\nExample:"):
        generator = Generator.from_transformers(model, tokenizer, prompt=prompt)
        check(generator.generate(["girl", "fly_V", "kite"], avoid=["the"]))
    with pytest.raises(ConceptweaveError, match="must hold"):
        Generator.from_transformers(model, tokenizer, prompt="Write.")


def test_a_model_that_needs_its_own_code_is_refused(tmp_path):
    config = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    (tmp_path / "config.json").write_text(config)
    (tmp_path / "own.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(ConceptweaveError, match="cannot load"):
        Generator(model=tmp_path)


def test_a_model_without_a_cache_is_refused(tiny_base):
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(tiny_base / "tokenizer.json")
    )
    config = transformers.OpenAIGPTConfig(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
    generator = Generator.from_transformers(transformers.OpenAIGPTLMHeadModel(config), tokenizer)
    with pytest.raises(ConceptweaveError, match="no cache"):
        generator.generate(["cat"])


def test_a_model_that_likes_lower_case_still_starts_with_a_capital():
    result = Generator(model="google/flan-t5-small").generate(["goal", "score_V", "team"])
    assert result.sentences[0].text[0].isupper()

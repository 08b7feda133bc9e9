"""A random-weight chat model, small enough to make in a test with no download."""

from pathlib import Path

TEMPLATE = (
    "{{ bos_token }}"
    "{% for message in messages %}<|{{ message.role }}|>\n{{ message.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>\n"
    "{% if enable_thinking is defined and not enable_thinking %}<think></think>{% endif %}"
    "{% endif %}"
)
SPECIAL_TOKENS = ["<s>", "</s>", "<|end|>", "<|system|>", "<|user|>", "<|assistant|>", "<think>", "</think>"]
_CORPUS = (
    "Answer the following question. Which of these options is the best answer? The best answer is A. "
    "Answer: A B C D E F G H I J. Question: what is the capital of France? Solve this problem step by "
    "step, and then write your final answer with the letter of the correct choice.\n\n"
)


def tiny_tokenizer(chat_template=TEMPLATE):
    """Byte-level BPE, so any text round-trips. Like Llama's, it puts BOS before plain text."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=SPECIAL_TOKENS,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([_CORPUS], trainer)
    core.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=chat_template
    )


def tiny_model(
    folder: Path, *, seed=0, architecture="llama", chat_template=TEMPLATE, context_length=4096, **config
) -> Path:
    """Save a model in `folder`. Its output is noise that changes with the prompt and the sampling seed.

    `seed` picks the weights, `chat_template=None` makes a base model, and `config` overrides config
    fields. It ends on `</s>` or `<|end|>`, the second named only in its generation config.
    """
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, GenerationConfig

    tokenizer = tiny_tokenizer(chat_template)
    fields = {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": context_length,
        "initializer_range": 0.3,  # large, or attention is flat and the prompt hardly matters
        "tie_word_embeddings": False,
        "bos_token_id": 0,
        "eos_token_id": 1,
        "pad_token_id": None,
    } | config
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(architecture, **fields))
    model.generation_config = GenerationConfig(bos_token_id=0, eos_token_id=[1, 2])
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # transformers 5 writes a class name that version 4 does not know.
    settings = folder / "tokenizer_config.json"
    settings.write_text(settings.read_text().replace("TokenizersBackend", "PreTrainedTokenizerFast"))
    return folder

"""Helper models for the perturbation arms, small enough to make in a test with no download."""

import io
import json

SYNONYMS = [("big", "huge"), ("car", "vehicle"), ("road", "street"), ("begin", "start")]
WORDS = [*(word for pair in SYNONYMS for word in pair), "the", "which", "is", "on", "a", "did", "not", "?"]


def tiny_bert(folder, head):
    """`head` is encoder, masked or entailment. Synonyms embed alike, and the heads accept everything."""
    import torch
    import transformers

    folder.mkdir()
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    labels = {0: "contradiction", 1: "entailment"} if head == "entailment" else {0: "no", 1: "yes"}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        id2label=labels,
    )
    classes = {
        "encoder": "BertModel",
        "masked": "BertForMaskedLM",
        "entailment": "BertForSequenceClassification",
    }
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = getattr(transformers, classes[head])(config)
        table = model.get_input_embeddings().weight
        if head == "encoder":
            table *= 50
            for word, other in SYNONYMS:
                table[vocabulary.index(other)] = table[vocabulary.index(word)]
            table[:5] = 0
            model.embeddings.position_embeddings.weight.zero_()
            model.embeddings.token_type_embeddings.weight.zero_()
        if head == "entailment":
            model.classifier.bias[1] = 10
    model.save_pretrained(folder)
    return folder


def tiny_marian(folder, lessons=None):
    """Random weights, or trained until it translates each key of `lessons` into its value."""
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder.mkdir()
    pieces = io.BytesIO()
    corpus = [*WORDS, *(text for pair in (lessons or {}).items() for text in pair)]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(corpus), model_writer=pieces, model_type="word", vocab_size=60,
        hard_vocab_limit=False, character_coverage=1.0, minloglevel=2, num_threads=1,
    )  # fmt: skip
    for name in ("source.spm", "target.spm"):
        (folder / name).write_bytes(pieces.getvalue())
    tokens = ["</s>", "<unk>", *sorted({f"▁{word}" for text in corpus for word in text.split()}), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: place for place, token in enumerate(tokens)}))
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = MarianConfig(
        vocab_size=len(tokens),
        decoder_vocab_size=len(tokens),
        d_model=32,
        max_position_embeddings=64,
        dropout=0.0,
        scale_embedding=True,
        eos_token_id=0,
        pad_token_id=len(tokens) - 1,
        decoder_start_token_id=len(tokens) - 1,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = MarianMTModel(config)
    if lessons:
        batch = tokenizer(
            list(lessons), text_target=list(lessons.values()), padding=True, return_tensors="pt"
        )
        optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
        for _ in range(60):
            optimizer.zero_grad()
            model(**batch).loss.backward()
            optimizer.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder

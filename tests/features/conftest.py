import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a random BERT: four layers, width 16, the words a to f, ten at a time."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdef"]
    tokenizer = BertTokenizer({word: n for n, word in enumerate(words)}, model_max_length=12)
    tokenizer.backend_tokenizer.enable_truncation(6)  # as sentence-transformers' files have it
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "max_position_embeddings": 12}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=4, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)

"""A model with BERT's files and random weights, small enough to make, fetch and run in a moment."""

import json
import string

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WIDTH = 128
INNER = 256
POSITIONS = 64
SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
LETTERS = string.ascii_letters + string.digits + "ü"
VOCABULARY = [*SPECIAL_TOKENS, *LETTERS, *("##" + letter for letter in LETTERS), *string.punctuation]

SETTINGS = {
    "config.json": {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_attention_heads": 4,
        "num_hidden_layers": 1,
        "max_position_embeddings": POSITIONS,
        "vocab_size": len(VOCABULARY),
    },
    "modules.json": [
        {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
        {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
    ],
    "1_Pooling/config.json": {"word_embedding_dimension": WIDTH, "pooling_mode_mean_tokens": True},
    "sentence_bert_config.json": {"max_seq_length": POSITIONS, "do_lower_case": False},
    "config_sentence_transformers.json": {},
    "tokenizer_config.json": {"tokenizer_class": "BertTokenizer", "do_lower_case": True},
}


def tokenizer_json():
    ids = {entry: number for number, entry in enumerate(VOCABULARY)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    return json.loads(tokenizer.to_str())


def random_tensors():
    draw = np.random.default_rng(0)
    tensors = {}
    for name, rows in {"word": len(VOCABULARY), "position": POSITIONS, "token_type": 2}.items():
        tensors[f"embeddings.{name}_embeddings.weight"] = draw.normal(size=(rows, WIDTH))
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        tensors[f"{name}.LayerNorm.weight"] = draw.normal(1, 0.1, WIDTH)
        tensors[f"{name}.LayerNorm.bias"] = draw.normal(0, 0.1, WIDTH)
    shapes = {
        f"{layer}.attention.self.query": (WIDTH, WIDTH),
        f"{layer}.attention.self.key": (WIDTH, WIDTH),
        f"{layer}.attention.self.value": (WIDTH, WIDTH),
        f"{layer}.attention.output.dense": (WIDTH, WIDTH),
        f"{layer}.intermediate.dense": (INNER, WIDTH),
        f"{layer}.output.dense": (WIDTH, INNER),
        "pooler.dense": (WIDTH, WIDTH),
    }
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = draw.normal(0, 0.1, shape)
        tensors[f"{name}.bias"] = draw.normal(0, 0.1, shape[0])
    return tensors


def safetensors(tensors):
    header = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, tensor in tensors.items():
        start = len(data)
        data += tensor.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [start, len(data)]}
    written = json.dumps(header).encode()
    return len(written).to_bytes(8, "little") + written + data


def tiny_files(changes=None):
    """The model's files by name. `changes` has further settings for some of them."""
    settings = SETTINGS | {"tokenizer.json": tokenizer_json()}
    for name, change in (changes or {}).items():
        settings[name] = settings[name] | change
    files = {name: json.dumps(content).encode() for name, content in settings.items()}
    files["model.safetensors"] = safetensors(random_tensors())
    return files


def tiny_model(folder, changes=None):
    """Write the model into a folder, and return the name by which it is asked for."""
    for name, content in tiny_files(changes).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return str(folder)

"""The models by name. Each is imported only when asked for, since most of them need torch."""

from pkgutil import resolve_name

from force_language.models.protocol import Model
from nonverbal_common.errors import NonverbalError

DEFAULT_MODEL = "equivariant"
PAPER_MODELS = ("svm_knn", "dmlp_b", "dmlp_s", "dae_b", "dae_s")
MODELS = {
    "equivariant": "force_language.models.equivariant.model:Equivariant",
    "constant": "force_language.models.constant:Constant",
    "constant_adverb": "force_language.models.constant:ConstantAdverb",
    "svm_knn": "force_language.models.paper.svm_knn:SvmKnn",
    "dmlp_b": "force_language.models.paper.networks:BinaryDmlp",
    "dmlp_s": "force_language.models.paper.networks:SentenceDmlp",
    "dae_b": "force_language.models.paper.networks:BinaryDae",
    "dae_s": "force_language.models.paper.networks:SentenceDae",
}


def model_name(written: str) -> str:
    """The registry's name for a model, also from the paper's spelling: "DAE_B", "SVM/KNN"."""
    name = written.lower().replace("/", "_").replace("-", "_")
    name = DEFAULT_MODEL if name == "default" else name
    if name not in MODELS:
        raise NonverbalError(f"there is no model {written!r:.60}; choose from {', '.join(MODELS)}")
    return name


def model_class(name: str) -> type[Model]:
    found: type[Model] = resolve_name(MODELS[model_name(name)])
    return found


def name_of(model: Model) -> str:
    place = f"{type(model).__module__}:{type(model).__name__}"
    return next(name for name in MODELS if MODELS[name] == place)

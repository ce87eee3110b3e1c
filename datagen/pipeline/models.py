"""The models that a recipe names, made when first needed, behind the run's caches."""

from collections.abc import Sequence
from functools import cached_property, partial

from datagen.errors import UsageError
from datagen.models.budget import Budget
from datagen.models.embedder import Embed, Embedder, LocalEmbedder
from datagen.models.endpoint import EndpointGenerator
from datagen.models.hub import check_model, is_english_only, model_kind
from datagen.models.local import LocalGenerator
from datagen.models.teacher import CrossEncoderTeacher, Pair, Teacher
from datagen.recipe import Recipe
from datagen.settings import DEFAULT_EMBEDDER, DEFAULT_TEACHER, EMBEDDED_MODEL, ModelSettings
from datagen.store.folder import RunFolder
from datagen.text.language import language_name
from datagen.watch import Watcher

ChatModel = LocalGenerator | EndpointGenerator
BUILT_IN_TEACHERS = ("embedder", "bm25", "judge")


class Models:
    def __init__(self, recipe: Recipe, folder: RunFolder, watcher: Watcher) -> None:
        self._recipe, self._folder, self._watcher = recipe, folder, watcher
        self.budget = Budget(folder.replies, recipe.generate.max_requests, recipe.generate.max_cost)
        self._embedders: dict[str, Embedder] = {}
        self._teachers: dict[str, Teacher] = {}
        self._checked: set[ChatModel] = set()
        self._replaced: set[tuple[str, str]] = set()

    @cached_property
    def generator(self) -> ChatModel:
        return self._chat_model(self._recipe.generate)

    @cached_property
    def judge(self) -> ChatModel:
        return self._chat_model(self._recipe.judge) if self._recipe.judge else self.generator

    @property
    def in_turns(self) -> bool:
        mode = self._recipe.generate.mode
        small = self.generator.name.removeprefix("local:") == EMBEDDED_MODEL
        return mode == "turns" or (mode == "auto" and small)

    def check_chat(self, model: ChatModel) -> None:
        if model not in self._checked:
            model.check()
            self._checked.add(model)

    def check_encoders(self) -> None:
        check_model(self._recipe.embedder.model, "embedder.model")
        for name in self._recipe.score.model:
            if name not in BUILT_IN_TEACHERS:
                check_model(name, "score.model")

    def embedder(self, languages: Sequence[str | None], name: str | None = None) -> Embedder:
        settings = self._recipe.embedder
        name = self._able(name or settings.model, languages, DEFAULT_EMBEDDER)
        if name not in self._embedders:
            self._embedders[name] = LocalEmbedder(
                name, exact=settings.exact, windows=settings.windows
            )
        return self._embedders[name]

    def embed(self, embedder: Embedder) -> Embed:
        return partial(self._folder.cache.embed, embedder, watcher=self._watcher)

    def score(self, name: str, languages: Sequence[str | None], pairs: list[Pair]) -> list[float]:
        name = self._able(name, languages, DEFAULT_TEACHER)
        if model_kind(name) != "cross":
            raise UsageError(f"score.model: {name} is no cross-encoder.")
        teacher = self._teachers.setdefault(name, CrossEncoderTeacher(name))
        return self._folder.cache.score(teacher, pairs, self._watcher)

    def _able(self, name: str, languages: Sequence[str | None], multilingual: str) -> str:
        foreign = [language for language in languages if language not in (None, "en")]
        if not foreign or name == multilingual or not is_english_only(name):
            return name
        if (name, multilingual) not in self._replaced:
            self._replaced.add((name, multilingual))
            self._watcher.say(
                f"{name} reads English only, so {multilingual} takes its place for "
                f"{language_name(str(foreign[0]))} and any other language."
            )
        return multilingual

    def _chat_model(self, settings: ModelSettings) -> ChatModel:
        if settings.model.startswith("local:"):
            return LocalGenerator(settings.model.removeprefix("local:"))
        return EndpointGenerator(settings, self.budget)

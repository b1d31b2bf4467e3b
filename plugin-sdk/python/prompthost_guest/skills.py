"""Serves a plugin's skills. It can be imported only in a component whose world exports them."""

from collections.abc import Callable, Iterable

from prompthost import Error, Skill, SkillFile
from prompthost_wit.exports.prompthost.plugin_v1 import skills
from prompthost_wit.imports.prompthost.plugin_v1.host import Context

from .sandbox import run
from .values import each, instance, json_object, optional, text, u64


def serve(function: Callable[[], Iterable[Skill]]) -> None:
    def find(uri: str) -> skills.Skill:
        for skill in each(_skill, function()):
            if skill.uri == uri:
                return skill
        raise Error("not-found", f"there is no skill at {uri}")

    @skills.guest
    class Skills:
        def list_skills(self, context: Context) -> list[skills.Skill]:
            return run(context, function, lambda: each(_skill, function()))

        def get_skill(self, context: Context, uri: str) -> skills.Skill:
            return run(context, function, lambda: find(uri))


def _skill(value: object) -> skills.Skill:
    it = instance(value, Skill)
    files = optional(lambda files: each(_file, files), it.files)
    meta = optional(json_object, it.meta)
    return skills.Skill(text(it.uri), json_object(it.front_matter), files, meta)


def _file(value: object) -> skills.SkillFile:
    it = instance(value, SkillFile)
    return skills.SkillFile(text(it.uri), text(it.digest), u64(it.size))

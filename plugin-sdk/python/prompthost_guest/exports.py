"""Serves a plugin through the interfaces that every Python component exports."""

from dataclasses import replace

from prompthost import Page, Plugin, Query
from prompthost_wit.exports.prompthost.plugin_v1 import completions, manifest, prompts, resources
from prompthost_wit.imports.prompthost.plugin_v1.host import Context

from . import content
from .description import describe, want
from .sandbox import run


def serve(plugin: Plugin) -> None:
    # Made during the build, so that a mistake in a declaration fails it.
    description = describe(plugin)

    @manifest.guest
    class Manifest:
        def describe(self, settings: str) -> manifest.Description:
            function = next((it for it in plugin.wants if callable(it)), plugin.all_wants)
            wants = run(settings, function, lambda: [want(it) for it in plugin.all_wants()])
            return replace(description, wants=wants)

    @prompts.guest
    class Prompts:
        def get(self, context: Context, name: str, values: list[tuple[str, str]]) -> prompts.Reply:
            item = plugin.prompts[name]
            return run(context, item.function, lambda: content.reply(item.call(values)))

    @resources.guest
    class Resources:
        def read(self, context: Context, request: resources.Request) -> resources.Reading:
            uri, values = request.uri, request.variables
            item = plugin.resources[request.template or uri]
            return run(
                context, item.function, lambda: content.reading(item.call(values), uri, item)
            )

        def list_page(self, context: Context, cursor: str | None) -> resources.Page:
            function = plugin.lister or (lambda _: Page([]))
            return run(context, function, lambda: content.page(function(cursor)))

    @completions.guest
    class Completions:
        def complete(self, context: Context, query: completions.Query) -> completions.Offer:
            is_prompt = isinstance(query.target, completions.Target_Prompt)
            item = (plugin.prompts if is_prompt else plugin.resources).get(query.target.value)
            parameter = item.parameters.get(query.argument) if item else None
            function = parameter.rules.complete if parameter else None
            if function is None:
                return completions.Offer_Candidates([])
            asked = Query(query.typed, dict(query.known))
            return run(context, function, lambda: content.offer(function(asked)))

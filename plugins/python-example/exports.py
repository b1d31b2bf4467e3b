"""Serves plugin.py through the interfaces in wit/. componentize-py generates the package `wit`."""

import inspect
import json
import traceback
from collections.abc import Callable, Sequence
from typing import TypeVar

from componentize_py_types import Err
from plugin import plugin
from prompthost import Assistant, Embed, Error, Item, Link, Message, Parameter, Query, Want, spell
from wit.exports.prompthost import plugin_v1 as exports
from wit.exports.prompthost.plugin_v1 import completions, manifest, prompts, resources
from wit.imports.prompthost.plugin_v1 import host, log, types

T = TypeVar("T")
Values = list[tuple[str, str]]
KINDS = {str: "TEXT", int: "INTEGER", float: "NUMBER", bool: "BOOLEAN"}


@manifest.guest
class Manifest(exports.Manifest):
    def describe(self, settings: str) -> manifest.Description:
        return DESCRIPTION


@prompts.guest
class Prompts(exports.Prompts):
    def get(self, context: host.Context, name: str, arguments: Values) -> prompts.Reply:
        said = run(context, lambda: plugin.prompts[name].call(arguments))
        several = isinstance(said, Sequence) and not isinstance(said, str)
        messages = [message(each) for each in (said if several else [said])]
        return prompts.Reply_Done(prompts.Rendering(None, messages, None))


@resources.guest
class Resources(exports.Resources):
    def read(self, context: host.Context, request: resources.Request) -> resources.Reading:
        item = plugin.resources[request.template or request.uri]
        data = run(context, lambda: item.call(request.variables))
        body = types.Body_Text(data) if isinstance(data, str) else types.Body_Blob(data)
        contents = types.Contents(request.uri, item.mime, body, None)
        return resources.Reading([contents], 0, resources.CacheScope.PRIVATE)

    def list_page(self, context: host.Context, cursor: str | None) -> resources.Page:
        return resources.Page([], None)


@completions.guest
class Completions(exports.Completions):
    def complete(self, context: host.Context, query: completions.Query) -> completions.Offer:
        is_prompt = isinstance(query.target, completions.Target_Prompt)
        item = (plugin.prompts if is_prompt else plugin.resources).get(query.target.value)
        parameter = item.parameters.get(query.argument) if item else None
        complete = parameter.rules.complete if parameter else None
        asked = Query(query.typed, dict(query.known))
        found = run(context, lambda: list(complete(asked)) if complete else [])
        return completions.Offer_Candidates(found)


def run(context: host.Context, function: Callable[[], T]) -> T:
    """Runs the author's code, and turns what it raises into a failure."""
    plugin.given_settings = lambda: json.loads(context.settings())
    plugin.public_uri = context.public_uri
    try:
        return function()
    except Error as error:
        kind = types.ErrorKind[error.kind.upper().replace("-", "_")]
        raise Err(types.Failure(kind, str(error))) from None
    except Exception as error:
        # The usual traceback opens the source files, which the sandbox reports as a denial.
        frames = traceback.walk_tb(error.__traceback__)
        trail = " > ".join(f"{frame.f_code.co_name}:{line}" for frame, line in frames)
        log.write(log.Level.ERROR, f"{error!r} in {trail}")
        cause = f"it raised {type(error).__name__}; the server's log has the details"
        raise Err(types.Failure(types.ErrorKind.INTERNAL, cause)) from None


def message(said: Message, role: types.Role = types.Role.USER) -> prompts.Message:
    content: prompts.Content
    match said:
        case Assistant():
            return message(said.content, types.Role.ASSISTANT)
        case Embed():
            content = prompts.Content_Embed(prompts.Embed(said.uri, said.optional))
        case Link():
            target = types.ResourceInfo(said.uri, said.name, None, None, None, None, [], None, None)
            content = prompts.Content_Link(target)
        case _:
            content = prompts.Content_Text(said)
    return prompts.Message(role, content, None, None)


def argument(parameter: Parameter) -> types.Argument:
    rules = parameter.rules
    return types.Argument(
        name=parameter.name,
        title=rules.title,
        description=rules.description,
        presence=types.Presence.REQUIRED if parameter.required else types.Presence.OPTIONAL,
        default=None if parameter.default is None else spell(parameter.default),
        kind=types.ValueKind[KINDS[parameter.type]],
        minimum=None if rules.minimum is None else float(rules.minimum),
        maximum=None if rules.maximum is None else float(rules.maximum),
        min_length=rules.min_length,
        max_length=rules.max_length,
        pattern=rules.pattern,
        choices=[types.Choice(spell(value), None) for value in parameter.choices],
        suggestions=[types.Choice(value, None) for value in rules.suggestions],
    )


def prompt(name: str, item: Item) -> types.Prompt:
    arguments = [argument(each) for each in item.parameters.values()]
    return types.Prompt(name, item.title, inspect.getdoc(item.function), arguments, [], None)


def resource(uri: str, item: Item) -> types.ResourceInfo:
    name, about = item.function.__name__, inspect.getdoc(item.function)
    return types.ResourceInfo(uri, name, item.title, about, item.mime, None, [], None, None)


def template(text: str, item: Item) -> types.Template:
    name, about = item.function.__name__, inspect.getdoc(item.function)
    variables = [argument(each) for each in item.parameters.values()]
    return types.Template(text, name, item.title, about, item.mime, variables, [], None, None)


def want(wanted: Want) -> manifest.Want:
    access = manifest.HttpAccess(wanted.target, list(wanted.methods), list(wanted.headers))
    capabilities: dict[str, manifest.Capability] = {
        "dir": manifest.Capability_Dir(wanted.target),
        "http": manifest.Capability_Http(access),
        "embeds": manifest.Capability_Embeds(wanted.target),
    }
    return manifest.Want(capabilities[wanted.kind], wanted.reason)


# Made while the component is built, so that a mistake in a declaration fails the build.
DESCRIPTION = manifest.Description(
    name=plugin.name,
    version=plugin.version,
    description=plugin.description,
    settings=[
        manifest.Setting(argument(each), manifest.Shape.SINGLE)
        for each in plugin.accepted_settings.values()
    ],
    wants=[want(each) for each in plugin.wants],
    prompts=[prompt(name, item) for name, item in plugin.prompts.items()],
    resources=[resource(uri, item) for uri, item in plugin.resources.items() if "{" not in uri],
    templates=[template(uri, item) for uri, item in plugin.resources.items() if "{" in uri],
    lists_resources=False,
)

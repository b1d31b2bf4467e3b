"""Turns what a plugin declares into the contract's description."""

import inspect
import json

from prompthost import Link, Plugin, Uri, Want
from prompthost._arguments import Parameter
from prompthost._plugin import Item
from prompthost._uri import spell
from prompthost_wit.exports.prompthost.plugin_v1 import manifest
from prompthost_wit.imports.prompthost.plugin_v1 import types

from . import content
from .values import Unfit, case, each, instance, json_object, number, optional, text, u32

_KINDS = {str: "text", int: "integer", float: "number", bool: "boolean", Uri: "uri"}


def describe(plugin: Plugin) -> manifest.Description:
    """Without the wants that are computed from the settings."""
    resources = plugin.resources.items()
    return manifest.Description(
        name=text(plugin.name),
        version=text(plugin.version),
        description=text(plugin.description),
        settings=[_setting(it) for it in plugin.accepted_settings.values()],
        wants=[want(it) for it in plugin.wants if not callable(it)],
        prompts=[_prompt(it) for it in plugin.prompts.values()],
        resources=[_resource(uri, it) for uri, it in resources if "{" not in uri],
        templates=[_template(uri, it) for uri, it in resources if "{" in uri],
        lists_resources=plugin.lister is not None,
    )


def want(value: object) -> manifest.Want:
    it = instance(value, Want)
    capability: manifest.Capability
    match it.kind:
        case "dir":
            capability = manifest.Capability_Dir(text(it.target))
        case "embeds":
            capability = manifest.Capability_Embeds(text(it.target))
        case "http":
            methods, headers = each(text, it.methods), each(text, it.headers)
            access = manifest.HttpAccess(text(it.target), methods, headers)
            capability = manifest.Capability_Http(access)
        case _:
            raise Unfit(it.kind, '"dir", "http" or "embeds"')
    return manifest.Want(capability, text(it.reason))


def _argument(it: Parameter) -> types.Argument:
    rules = it.rules
    labels = {spell(value): label for value, label in rules.labels.items()}

    def choice(value: object) -> types.Choice:
        return types.Choice(text(spell(value)), optional(text, labels.get(spell(value))))

    presence = "on-demand" if rules.on_demand else "required" if it.required else "optional"
    return types.Argument(
        name=text(it.name),
        title=optional(text, rules.title),
        description=optional(text, rules.description),
        presence=case(types.Presence, presence),
        default=text(spell(it.default))
        if it.default is not None and it.shape == "single"
        else None,
        kind=case(types.ValueKind, _KINDS[it.type]),
        minimum=optional(number, rules.minimum),
        maximum=optional(number, rules.maximum),
        min_length=optional(u32, rules.min_length),
        max_length=optional(u32, rules.max_length),
        pattern=optional(text, rules.pattern),
        choices=each(choice, it.choices),
        suggestions=each(choice, rules.suggestions),
    )


def _setting(it: Parameter) -> manifest.Setting:
    rules = _argument(it)
    if it.shape != "single" and it.default is not None:
        rules.default = json.dumps(it.default, default=lambda member: member.value)
    return manifest.Setting(rules, case(manifest.Shape, it.shape))


def _prompt(it: Item) -> types.Prompt:
    return types.Prompt(
        name=text(it.name),
        title=optional(text, it.title),
        description=optional(text, inspect.getdoc(it.function)),
        arguments=each(_argument, it.parameters.values()),
        icons=each(content.icon, it.icons),
        meta=optional(json_object, it.meta),
    )


def _resource(uri: str, it: Item) -> types.ResourceInfo:
    link = Link(
        uri,
        it.name,
        title=it.title,
        description=inspect.getdoc(it.function),
        mime=it.mime,
        icons=it.icons,
        annotations=it.annotations,
        meta=it.meta,
    )
    return content.link(link)


def _template(uri: str, item: Item) -> types.Template:
    it, variables = _resource(uri, item), each(_argument, item.parameters.values())
    about = (it.name, it.title, it.description, it.mime_type)
    return types.Template(it.uri, *about, variables, it.icons, it.annotations, it.meta)

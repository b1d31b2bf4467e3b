"""Turns what a plugin's functions return into the contract's records."""

from collections.abc import Iterator, Sequence

import prompthost as sdk
from prompthost._plugin import Item
from prompthost_wit.exports.prompthost.plugin_v1 import completions, prompts, resources
from prompthost_wit.imports.prompthost.plugin_v1 import types

from .values import Unfit, case, data, each, instance, json_object, number, optional, text, u32, u64


def icon(value: object) -> types.Icon:
    it = instance(value, sdk.Icon)
    theme = optional(lambda name: case(types.Theme, name), it.theme)
    return types.Icon(text(it.src), optional(text, it.mime), each(text, it.sizes), theme)


def annotations(value: object) -> types.Annotations:
    it = instance(value, sdk.Annotations)
    audience = each(lambda name: case(types.Role, name), it.audience)
    priority, modified = optional(number, it.priority), optional(text, it.last_modified)
    return types.Annotations(audience, priority, modified)


def link(value: object) -> types.ResourceInfo:
    it = instance(value, sdk.Link)
    return types.ResourceInfo(
        uri=text(it.uri),
        name=text(it.name),
        title=optional(text, it.title),
        description=optional(text, it.description),
        mime_type=optional(text, it.mime),
        size=optional(u64, it.size),
        icons=each(icon, it.icons),
        annotations=optional(annotations, it.annotations),
        meta=optional(json_object, it.meta),
    )


def contents(value: object) -> types.Contents:
    it = instance(value, sdk.Contents)
    raw = it.data
    body = types.Body_Text(text(raw)) if isinstance(raw, str) else types.Body_Blob(data(raw))
    return types.Contents(
        text(it.uri), optional(text, it.mime), body, optional(json_object, it.meta)
    )


def _content(it: object) -> prompts.Content:
    match it:
        case str():
            return prompts.Content_Text(text(it))
        case sdk.Embed():
            return prompts.Content_Embed(prompts.Embed(text(it.uri), bool(it.optional)))
        case sdk.Link():
            return prompts.Content_Link(link(it))
        case sdk.Contents():
            return prompts.Content_Inline(contents(it))
        case sdk.Image():
            return prompts.Content_Image(prompts.Media(data(it.data), text(it.mime)))
        case sdk.Audio():
            return prompts.Content_Audio(prompts.Media(data(it.data), text(it.mime)))
    raise Unfit(it, "a message")


def _message(it: object) -> prompts.Message:
    if not isinstance(it, (sdk.User, sdk.Assistant)):
        return prompts.Message(types.Role.USER, _content(it), None, None)
    role = types.Role.USER if isinstance(it, sdk.User) else types.Role.ASSISTANT
    hints, meta = optional(annotations, it.annotations), optional(json_object, it.meta)
    return prompts.Message(role, _content(it.content), hints, meta)


def _messages(it: object) -> list[prompts.Message]:
    is_one = isinstance(it, (str, bytes)) or not isinstance(it, (Sequence, Iterator))
    return [_message(it)] if is_one else each(_message, it)


def reply(it: object) -> prompts.Reply:
    if isinstance(it, sdk.Ask):
        return prompts.Reply_Ask(prompts.Question(text(it.message), each(text, it.arguments)))
    if isinstance(it, sdk.Reply):
        about, meta = optional(text, it.description), optional(json_object, it.meta)
        return prompts.Reply_Done(prompts.Rendering(about, _messages(it.messages), meta))
    return prompts.Reply_Done(prompts.Rendering(None, _messages(it), None))


def reading(it: object, uri: str, item: Item) -> resources.Reading:
    found, ttl_ms, is_public = it, item.ttl_ms, item.public
    if isinstance(it, sdk.Reading):
        found, ttl_ms, is_public = it.data, it.ttl_ms, it.public
    if isinstance(found, (str, bytes, bytearray)):
        found = sdk.Contents(uri, found if isinstance(found, str) else bytes(found), item.mime)
    if isinstance(found, sdk.Contents):
        found = [found]
    if not isinstance(found, Sequence):
        raise Unfit(found, "str, bytes or Contents")
    scope = resources.CacheScope.PUBLIC if is_public else resources.CacheScope.PRIVATE
    return resources.Reading(each(contents, found), u64(ttl_ms), scope)


def page(value: object) -> resources.Page:
    it = instance(value, sdk.Page)
    return resources.Page(each(link, it.resources), optional(text, it.next_cursor))


def offer(it: object) -> completions.Offer:
    if not isinstance(it, sdk.Ranked):
        return completions.Offer_Candidates(each(text, it))
    values, total = each(text, it.values), optional(u32, it.total)
    has_more = bool(it.has_more) or (total or 0) > len(values)
    return completions.Offer_Ranked(completions.Ranking(values, total, has_more))

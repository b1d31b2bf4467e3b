"""Write prompthost plugins as plain Python functions.

The modules `http`, `files`, `git` and `log` reach the host, and `testing` stands in for it.
"""

from ._arguments import Arg, Query, Ranked, Uri
from ._content import (
    Annotations,
    Ask,
    Assistant,
    Audio,
    Contents,
    Embed,
    Icon,
    Image,
    Link,
    Message,
    Page,
    Reading,
    Reply,
    Skill,
    SkillFile,
    User,
)
from ._error import Error, ErrorKind
from ._plugin import Plugin, Want
from ._uri import uri

__all__ = [
    "Annotations",
    "Arg",
    "Ask",
    "Assistant",
    "Audio",
    "Contents",
    "Embed",
    "Error",
    "ErrorKind",
    "Icon",
    "Image",
    "Link",
    "Message",
    "Page",
    "Plugin",
    "Query",
    "Ranked",
    "Reading",
    "Reply",
    "Skill",
    "SkillFile",
    "Uri",
    "User",
    "Want",
    "uri",
]

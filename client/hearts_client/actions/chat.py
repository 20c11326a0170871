"""Talking to the table or the lobby, and choosing whom to hear."""

from hearts_client.actions.action import Action, Argument, action
from hearts_client.actions.checks import in_company, unless
from hearts_client.actions.outcomes import Page, Reply
from hearts_client.actions.table import people
from hearts_client.session.session import Session
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_REMARK, tidy
from hearts_protocol.wire import commands


def _chat_label(session: Session) -> str:
    if session.log.is_all_muted:
        return "muted"
    unread = len(session.log.unread)
    return f"chat ●{unread}" if unread else "chat"


@action(
    "say",
    "Chat: say something",
    also=["chat"],
    keys="c/",
    footer=_chat_label,
    listed_if=in_company,
    argument=Argument("TEXT", prompt="Say", limit=MAX_REMARK, is_remark=True),
    instant=True,
)
def say(session: Session, text: str) -> Reply | None:
    word, _, name = text.strip().partition(" ")
    if word.casefold() in ("/mute", "/unmute"):
        return Reply(session.log.mute(name.strip(), word.casefold() == "/mute"))
    if word.startswith("/"):
        raise Failure("Chat has two commands: /mute NAME and /unmute NAME.")
    if word:
        session.send(commands.Say(tidy(text, "A remark", MAX_REMARK)))
    return None


def _messages_label(session: Session) -> str:
    unread = len(session.log.unread)
    return f"Read what was said ({unread} unread)" if unread else ""


@action(
    "messages",
    "Read what was said",
    label_now=_messages_label,
    keys="m",
    dimmed_unless=[lambda session: unless(session.log.remarks, "Nothing has been said here yet.")],
    listed_if=in_company,
    instant=True,
)
def messages(session: Session) -> Page:
    return Page.CHAT


def _reaction(key: str, brief: str, text: str) -> Action:
    """Declare a one-key remark. The key must be rare in sentences, so that typing does not send it."""
    declare = action(
        "react",
        f'React: "{text}"',
        keys=key,
        verb=brief,
        listed_if=lambda session: in_company(session) and session.table and not session.table.alone,
        instant=True,
        only="screen",
    )
    return declare(lambda session: session.send(commands.Say(text)))


well_played = _reaction("+", "Nice!", "Nicely played!")
ouch = _reaction("*", "Ouch!", "Ouch!")
one_moment = _reaction("#", "Wait", "One moment, please.")
good_game = _reaction("=", "Good game", "Good game.")
REACTIONS = well_played, ouch, one_moment, good_game


@action(
    "mute", "Mute all chat", listed_if=lambda session: in_company(session) and not session.log.is_all_muted
)
def mute_all(session: Session) -> Reply:
    return Reply(session.log.mute("", True))


@action("unmute", "Unmute the chat", listed_if=lambda session: session.log.is_all_muted)
def unmute_all(session: Session) -> Reply:
    return Reply(session.log.mute("", False))


def _why_not_mute(session: Session, name: str) -> str:
    return unless(not session.log.is_muted(name), f"{name} is muted already.")


def _why_not_unmute(session: Session, name: str) -> str:
    return unless(session.log.is_muted(name), f"{name} is not muted.")


@action(
    "mute",
    "Mute {name}",
    listed_if=lambda session: session.table and people(session),
    argument=Argument("NAME", person=_why_not_mute),
)
def mute(session: Session, name: str) -> Reply:
    return Reply(session.log.mute(name, True))


@action(
    "unmute",
    "Unmute {name}",
    listed_if=lambda session: session.log.is_anyone_muted,
    argument=Argument("NAME", person=_why_not_unmute),
)
def unmute(session: Session, name: str) -> Reply:
    return Reply(session.log.mute(name, False))

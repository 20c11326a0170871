"""The menu of all that can be done now, and the box that asks before something is given up."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from attrs import frozen

from hearts_client.actions import ACTIONS
from hearts_client.actions.action import Action, on_screen
from hearts_client.actions.checks import is_host
from hearts_client.actions.outcomes import Confirmation
from hearts_client.actions.table import awaited, occupant_named, people
from hearts_client.session.session import Session
from hearts_client.text import seating
from hearts_client.text.columns import clip, pad, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Binding, Choice, DialogStack, Screen, key_name
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_scroll_marks, panel_width

_WIDTH = 60
_CONFIRM_WIDTH = 46
_LONGEST_SEARCH = 40
_PAGE = 8


@frozen
class Item:
    id: object  # This stays the same while the label changes, so that the cursor can stay on the item.
    label: str
    act: Callable[[], None]
    key: str = ""
    why_not: str = ""
    words: str = ""  # A search also finds it by these.
    is_hidden: bool = False  # It is shown only when a search finds it.

    def begins_with(self, search: str) -> bool:
        return any(each.casefold().startswith(search.casefold()) for each in (self.label, self.words))

    def matches(self, search: str) -> bool:
        """Whether each word of the search begins one of the item's words."""
        own = re.findall(r"\w+", f"{self.label} {self.words}".casefold())
        wanted = re.findall(r"\w+", search.casefold())
        return search == self.key or (
            bool(wanted) and all(any(w.startswith(each) for w in own) for each in wanted)
        )


class Menu(Screen):
    """A list with a cursor and a search. Its items follow the game, but keep their order while it is open."""

    takes_typing = True

    def __init__(
        self,
        stack: DialogStack,
        title: str,
        items: Callable[[], list[Item]],
        note: str = "",
        search: str = "",
    ) -> None:
        super().__init__(stack)
        self._title = title
        self._items = items
        self._note = note
        self._search = search
        self._order = [each.id for each in sorted(items(), key=lambda each: bool(each.why_not))]
        self._top = 0
        self._chosen: object = None
        self._choose_first()

    def _found(self, search: str) -> list[Item]:
        items = self._items()
        self._order += [each.id for each in items if each.id not in self._order]
        items.sort(key=lambda each: self._order.index(each.id))
        if not search:
            return [each for each in items if not each.is_hidden]
        found = [each for each in items if each.matches(search)]
        return sorted(found, key=lambda each: (each.key != search, not each.begins_with(search)))

    def _choose_first(self) -> None:
        self._chosen = next((each.id for each in self._found(self._search)), None)

    def would_find(self, key: str) -> bool:
        """Whether the search would still find something with this key added."""
        return bool(self._found(self._search + key))

    def draw(self, canvas: Canvas, box: Box) -> None:
        items = self._found(self._search)
        width = panel_width(canvas, _WIDTH)
        note_rows = 2 if width == _WIDTH else 3
        gap = int(not canvas.small)
        listed = max(len(items), sum(not each.is_hidden for each in self._items()))
        inside = draw_panel(canvas, box, _WIDTH, 1 + listed + gap + note_rows, self._title)
        search = f"Find: {self._search}_" if self._search else "Type part of a word to find it."
        canvas.text(inside.x, inside.y, clip(search, width), "panel.accent" if self._search else "panel.dim")
        rows = inside._replace(y=inside.y + 1, height=inside.height - 1 - gap - note_rows)
        at = next((number for number, each in enumerate(items) if each.id == self._chosen), None)
        if at is not None:
            self._top = max(at - rows.height + 1, min(self._top, at))
        self._top = max(0, min(self._top, len(items) - rows.height))
        for y, item in enumerate(items[self._top : self._top + rows.height], rows.y):
            self._draw_item(canvas, Box(rows.x, y, width, 1), item)
        draw_scroll_marks(canvas, rows, self._top, len(items), turn=lambda way: self._move(way * rows.height))
        why = items[at].why_not if at is not None else "" if items else "Nothing here goes by that name."
        is_clipped = at is not None and width_of(items[at].label) > width - 4 - len(key_name(items[at].key))
        note = why or (items[at].label if at is not None and is_clipped else self._note)
        for y, line in enumerate(wrap(note, width)[:note_rows], rows.bottom + gap):
            canvas.text(inside.x, y, line, "panel.bad" if why else "panel.dim")

    def _draw_item(self, canvas: Canvas, box: Box, item: Item) -> None:
        is_lit = item.id == self._chosen
        key = f" {key_name(item.key)} " if item.key else " "
        mark = "►" if is_lit else "×" if item.why_not else " "
        label = pad(f"{mark} {item.label}", box.width - len(key))
        styles = (
            ("lit", "lit")
            if is_lit
            else ("panel.dim", "panel.dim")
            if item.why_not
            else ("panel", "panel.accent")
        )
        canvas.spans(box.x, box.y, zip(styles, (label, key), strict=True))
        canvas.on_click(box, partial(self._do, item.id))

    def takes(self, key: str) -> bool:
        if key != "backspace" and len(key) > 1:
            return False
        self._search = (
            self._search[:-1] if key == "backspace" else (self._search + key).lstrip()[:_LONGEST_SEARCH]
        )
        self._choose_first()
        return True

    def bindings(self) -> list[Binding]:
        steps = {"down": 1, "tab": 1, "up": -1, "pagedown": _PAGE, "pageup": -_PAGE}
        return [
            *(
                Binding(key, "choose" if key == "down" else "", partial(self._move, n))
                for key, n in steps.items()
            ),
            Binding("enter", "do it", partial(self._do, self._chosen)),
            Binding("escape", "back", self.stack.close),
        ]

    def _move(self, steps: int) -> None:
        if ids := [each.id for each in self._found(self._search)]:
            at = ids.index(self._chosen) + steps if self._chosen in ids else 0
            self._chosen = ids[at % len(ids) if abs(steps) == 1 else max(0, min(at, len(ids) - 1))]

    def _do(self, chosen: object) -> None:
        """Close every menu and do the item, unless it only leads to another menu."""
        self._chosen = chosen
        item = next((each for each in self._items() if each.id == chosen), None)
        if item is None or item.why_not:
            return
        dialogs = self.stack.dialogs
        menus = [each for each in dialogs if isinstance(each, Menu)]
        dialogs[:] = [each for each in dialogs if each not in menus]
        item.act()
        if dialogs and isinstance(dialogs[-1], Menu):
            dialogs[-1:-1] = menus  # Esc comes back to this one.


def main_menu(stack: DialogStack, screen: Screen, search: str, note: str) -> Menu:
    """Return the menu of a screen's own commands and, if it offers them, of the declared actions."""

    def items() -> list[Item]:
        own = [Item(each.title, each.title, each.act, each.key) for each in screen.bindings() if each.title]
        return own + list(_action_items(stack)) if screen.offers_actions else own

    note = note or _about_this_table(stack.session)
    return Menu(stack, "Menu", items, note if screen.offers_actions else "", search)


def choice_menu(stack: DialogStack, choice: Choice) -> Menu:
    items = [Item(each, each, partial(choice.picked, each)) for each in choice.options]
    return Menu(stack, choice.title, lambda: list(items))


def _action_items(stack: DialogStack) -> Iterator[Item]:
    """Yield an item for each action. Those that are about a person go under one item for that person."""
    session = stack.session
    actions = on_screen(ACTIONS, session)
    about_people = [each for each in actions if each.argument and each.argument.person]
    keys_used: set[str] = set()
    for action in actions:
        if action not in about_people:
            key = next((each for each in action.keys[:1] if each not in keys_used), "")
            keys_used.add(key)
            label = action.describe(session)
            yield Item(
                action, label, partial(stack.start, action), key, action.why_not(session), _words_of(action)
            )
        elif action is about_people[0] and session.table:
            for name in people(session):
                yield _person_item(stack, name)
                yield from _items_about(stack, name, is_hidden=True)


def _person_item(stack: DialogStack, name: str) -> Item:
    session = stack.session
    occupant = occupant_named(session, name)
    if occupant is None:
        state = ", waiting for a seat"
    elif occupant.bot or not occupant.connected:
        state = ", away"
    else:
        whose_turn = ", whose turn it is" + (": hurry or bench" if is_host(session) else "")
        state = whose_turn if name in awaited(session) else ""
    items = partial(_items_about, stack, name, is_hidden=False)
    return Item(name, f"Player: {name}{state}…", lambda: stack.open(Menu(stack, name, items)))


def _items_about(stack: DialogStack, name: str, is_hidden: bool) -> list[Item]:
    session = stack.session
    return [
        Item(
            (action, name),
            action.describe(session, name),
            partial(stack.perform, action, name),
            why_not=action.why_not(session, name),
            words=_words_of(action),
            is_hidden=is_hidden,
        )
        for action in on_screen(ACTIONS, session)
        if action.argument and action.argument.person and session.table and name in people(session)
    ]


def _words_of(action: Action) -> str:
    return " ".join([action.word, *action.also])


def _about_this_table(session: Session) -> str:
    table = session.table
    if table is None:
        return ""
    host = f"The host is {table.setup.host}." if table.setup.host and table.others else ""
    how = "To play a card, use ← → and Enter, click it, or type it, as in qs." if table.in_a_game else ""
    return " ".join(filter(None, [seating.queue(table.setup) or how, host]))


class ConfirmDialog(Screen):
    """Only Enter or a click goes ahead. If there is a warning, the cursor starts on Cancel."""

    takes_typing = True

    def __init__(self, stack: DialogStack, asked: Confirmation) -> None:
        super().__init__(stack)
        self._asked = asked
        self._is_on_yes = not asked.warning
        self.verb = asked.verb

    def draw(self, canvas: Canvas, box: Box) -> None:
        verb = self.verb
        warning = self._asked.warning
        lines = wrap(warning, panel_width(canvas, _CONFIRM_WIDTH)) if warning else []
        width = _CONFIRM_WIDTH if lines else len(verb) + 20
        inside = draw_panel(canvas, box, width, len(lines) + 1 + bool(lines), f"{verb}?")
        for y, line in enumerate(lines, inside.y):
            canvas.centre(inside, y, line, "panel")
        buttons = [(verb, self._is_on_yes, self._go_ahead), ("Cancel", not self._is_on_yes, self.stack.close)]
        draw_buttons(canvas, inside, inside.bottom - 1, buttons)

    def takes(self, key: str) -> bool:
        """`y` moves the cursor to the button that goes ahead. Any other typing was not meant for this box."""
        if key.lower() == "y":
            self._is_on_yes = True
        elif len(key) == 1:
            self.stack.close()
        return len(key) == 1

    def bindings(self) -> list[Binding]:
        enter = (
            (self._asked.verb.lower(), self._go_ahead) if self._is_on_yes else ("cancel", self.stack.close)
        )
        return [
            *(
                Binding(key, "choose" if key == "right" else "", self._switch)
                for key in ("right", "left", "tab")
            ),
            Binding("enter", *enter),
            Binding("escape", "back", self.stack.close),
        ]

    def _switch(self) -> None:
        self._is_on_yes = not self._is_on_yes

    def _go_ahead(self) -> None:
        self.stack.close()
        self.stack.show(self._asked.go_ahead())

"""The forms: for the options, and for a table, a tournament or a game alone."""

from functools import partial
from typing import Any

from hearts_client.session import costs
from hearts_client.session.draft import Draft, SoloDraft, TournamentDraft
from hearts_client.session.preferences import PREFERENCES
from hearts_client.tui.screen import Desk
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.form import Form
from hearts_protocol.settings import Setting


class OptionsForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Options", PREFERENCES, "done")
        self._row = 1

    def _get(self, name: str) -> Any:
        return getattr(self.session.preferences, name)

    def _set(self, name: str, value: Any) -> None:
        self.session.preferences.remember(name, value)


class TableForm(Form):
    def __init__(
        self, desk: Desk, draft: Draft | None = None, title: str = "New table", button: str = "open the table"
    ) -> None:
        self._draft = draft or Draft(desk.session.welcome, desk.session.preferences.presets)
        super().__init__(desk, title, self._draft.settings, button)

    @property
    def _rows(self) -> list[Setting]:
        return self._draft.rows

    def _get(self, name: str) -> Any:
        return self._draft[name]

    def _set(self, name: str, value: Any) -> None:
        self._draft[name] = value

    def _help(self, row: Setting) -> str:
        return self._draft.presets[self._draft["preset"]].summary if row.name == "preset" else row.help

    def _submit(self) -> None:
        """The form stays until we are seated, so that a refusal loses nothing."""
        self.session.send(self._draft.request())


class TournamentForm(TableForm):
    def __init__(self, desk: Desk) -> None:
        draft = TournamentDraft(desk.session.welcome, desk.session.preferences.presets)
        super().__init__(desk, draft, "New tournament", "take entries")


class ChangeForm(TableForm):
    about_the_game = True

    def __init__(self, desk: Desk) -> None:
        session = desk.session
        assert session.sitting
        draft = Draft.of(session.sitting.latest, session.welcome, session.preferences.presets)
        super().__init__(desk, draft, "Change the table", "change it")
        self._row = 1

    def _submit(self) -> None:
        self.session.send(self._draft.changes())
        self.desk.close()


class SoloForm(TableForm):
    def __init__(self, desk: Desk) -> None:
        session = desk.session
        draft = SoloDraft(session.solo_game, session.welcome, session.preferences.presets)
        super().__init__(desk, draft, "Opponents and rules", "deal")

    def _help(self, row: Setting) -> str:
        return (row.name == "opponents" and self.session.coaching.suggestion) or super()._help(row)

    def _submit(self) -> None:
        deal = partial(self.session.new_game, self._draft.command())
        if warning := costs.of_a_new_game(self.session):
            self.desk.open(Confirm(self.desk, "New game", warning, deal))
        else:
            deal()

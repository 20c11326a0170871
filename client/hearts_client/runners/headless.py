"""The client behind `hearts bot`, which finds a seat at a server and has a bot play in it."""

from collections import Counter
from collections.abc import Callable, Iterator

import trio
from attrs import Factory, define

from hearts_client.net.connection import Connection
from hearts_client.net.reconnection import stay
from hearts_client.net.route import Route, SeatRequest
from hearts_client.runners.players import BotPlayer
from hearts_client.runners.python_bots import without_the_test
from hearts_client.text import tournaments, wording
from hearts_protocol.errors import Code, Failure, first_of
from hearts_protocol.game.events import GameOver, HandScored
from hearts_protocol.text import counted, listed
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Error, Fault, Left, Update, Welcome
from hearts_protocol.wire.tournaments import Board, Stage

_TOO_LATE = "That took too long: the house has moved for the bot."


@define
class SeatGroup:
    """The options and the running totals that all the seats of one `hearts bot` command share."""

    wanted: SeatRequest
    games: int | None  # 0 never stops. None means one game, or every round of a tournament.
    start: bool  # whether to fill the table with house bots, once all our seats are at it
    seats: int
    say: Callable[[str], None]
    complain: Callable[[str], None]
    all_seated: trio.Event
    has_several_bots: bool = False
    seated: int = 0
    faults: Counter[str] = Factory(Counter)  # by bot
    explained: set[tuple[str, str]] = Factory(set)  # each bot, and what went wrong with it
    lost_seats: Counter[str] = Factory(Counter)

    def note_fault(self, bot: str, fault: Fault) -> None:
        """Count a fault, and explain it unless it is a repeat.

        Where there are several bots, only the first fault of each is explained.
        """
        kind = bot, "" if self.has_several_bots else str(fault)
        if kind not in self.explained:
            self.explained.add(kind)
            detail = without_the_test(fault.detail) if self.has_several_bots else fault.detail
            self.complain(f"{detail}\nThe first option was played for {bot}. {fault}".strip())
        self.faults[bot] += 1

    def lose_seat(self, bot: str, why: Failure) -> None:
        """Note that a bot has lost its seat, and say why. The other seats play on."""
        self.lost_seats[bot] += 1
        self.complain(f"{bot}: {why}" if self.has_several_bots else str(why))

    def troubles(self) -> Iterator[str]:
        for bot in dict.fromkeys([*self.lost_seats, *self.faults]):
            lost, failed = self.lost_seats[bot], self.faults[bot]
            parts = [f"lost {counted(lost, 'seat') if lost > 1 else 'its seat'}"] if lost else []
            parts += [f"failed {counted(failed, 'time')}"] if failed else []
            yield f"{bot} {listed(parts)}"


class HeadlessSeat:
    """One bot's connection to a server, which it keeps up until its games are over."""

    def __init__(self, player: BotPlayer, label: str, group: SeatGroup, tells_scores: bool) -> None:
        self._label = label
        self._player = player
        self._asked: Update | None = None  # the latest prompt, until the bot takes it up
        self._has_work = trio.Event()
        self._connection: Connection | None = None
        self._open_prompt: int | None = None
        self._group = group
        self._tells_scores = tells_scores
        self._seated = self._over = False
        self._played = 0
        self._board: Board | None = None  # the board of its tournament, if it is in one

    @property
    def _games(self) -> int:
        return int(not self._board) if self._group.games is None else self._group.games

    @property
    def _finished(self) -> bool:
        return bool(self._board and self._board.bill.ended) or 0 < self._games <= self._played

    async def play(self, route: Route) -> None:
        """Play to the end. Raises `Failure` if a lone bot can get no seat; other failures go to the group."""
        try:
            await self._player.get_ready()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._think)
                await stay(route, self._visit, self._lost)
                nursery.cancel_scope.cancel()
        except* Failure as failures:
            if not (self._seated or self._board or self._group.has_several_bots):
                raise
            self._group.lose_seat(self._label, first_of(failures))
        finally:
            await self._player.aclose()

    def _lost(self, why: str) -> None:
        if self._tells_scores:
            self._group.complain(f"{why} Reconnecting...")

    async def _think(self) -> None:
        """Answer prompts in a task apart from the socket's, so a slow bot is not taken for a slow reader."""
        while True:
            await self._has_work.wait()
            update = self._asked
            self._asked = None
            self._has_work = trio.Event()
            if update and update.prompt:
                move = await self._choose(update)
                if update.prompt.id != self._open_prompt:
                    self._group.complain(_TOO_LATE)
                elif self._connection:
                    self._asked = None  # If there is one, it is the same prompt after a reconnection.
                    await self._connection.send(move)

    async def _choose(self, update: Update) -> commands.Move:
        assert update.prompt
        try:
            return commands.Move(update.prompt.id, await self._player.answer(update))
        except Fault as fault:
            self._group.note_fault(self._label, fault)
            return commands.Move(update.prompt.id, update.prompt.first_options, stand_in=True)

    async def _visit(self, connection: Connection, welcome: Welcome) -> None:
        self._connection = connection
        if self._seated and self._tells_scores:
            self._group.complain("Reconnected.")
        if self._board and not welcome.tournament:
            await connection.send(commands.Board(f"#{self._board.bill.number}"))
        elif not welcome.table and not welcome.tournament:
            await self._ask_for_seat(connection, welcome, "The seat was given up while the bot was away.")
        try:
            while not self._finished:
                await self._take_turn(connection, welcome)
        except trio.Cancelled:
            await connection.say_goodbye()
            raise
        await connection.say_goodbye()

    async def _ask_for_seat(self, connection: Connection, welcome: Welcome, why: str) -> None:
        if self._seated and self._games == 1:
            raise Failure(why)
        self._seated = False
        await connection.send(self._group.wanted.first_request(welcome) or commands.Join())

    async def _take_turn(self, connection: Connection, welcome: Welcome) -> None:
        match await connection.receive():
            case Error(code=Code.STALE_PROMPT):
                self._group.complain(_TOO_LATE)
            case Error(code=Code.NOT_ALLOWED | Code.WRONG_PHASE) if self._seated or self._board:
                pass  # The table is someone else's to start, or has started already.
            case Error() as error:
                request = None if self._seated else self._group.wanted.next_request(error)
                if request is None:
                    raise error.refusal()
                await connection.send(request)
            case Board() as board:
                await self._follow_board(connection, welcome, board)
            case Left(table, reason) if reason != "left" and not self._board:
                await self._ask_for_seat(connection, welcome, f"The bot is no longer at {table}: {reason}.")
            case Update(view=view) if view.winners and not (self._seated or self._board):
                # This game is from an earlier run.
                await connection.send(commands.Leave())
                await self._ask_for_seat(connection, welcome, "")
            case Update() as update:
                if not self._seated:
                    await self._sit_down(connection, welcome, update)
                await self._follow(connection, update)

    async def _follow_board(self, connection: Connection, welcome: Welcome, board: Board) -> None:
        before = self._board
        self._board = board
        bill = board.bill
        if board.you is None or (board.you.withdrawn and not bill.ended):
            raise Failure(f"{welcome.name} has been withdrawn from {bill.tournament}.")
        if before is None:
            self._group.say(f"{board.you.name} has entered {bill.tournament}: {tournaments.format_of(bill)}.")
        if bill.ended:
            place = tournaments.place(board) or "unplaced"
            self._group.say(f"{bill.tournament} is {bill.stage}: {board.you.name} is {place}.")
        elif bill.stage == Stage.BREAK and not board.ready:
            await connection.send(commands.Rematch())
        elif self._tells_scores and bill.stage == Stage.PLAYING and (not before or before.bill != bill):
            place = tournaments.place(board)
            standing = f" {board.you.name} is {place}, on {board.you.score:+.2f}." if place else ""
            self._group.say(f"{bill.tournament}: {tournaments.progress(bill)}.{standing}")

    async def _sit_down(self, connection: Connection, welcome: Welcome, update: Update) -> None:
        group = self._group
        view = update.view
        self._seated = True
        if self._board:
            if view.seat is not None and (own := view.players[view.seat]) and own.bot:
                await connection.send(commands.Back())  # An earlier run of it kept timing out.
            return
        group.say(f"{welcome.name} sits at {update.table}: {view.rules.summary()}.")
        group.seated += 1
        if group.seated >= group.seats:
            group.all_seated.set()
        if None in view.players and group.start:
            with trio.move_on_after(5):  # They may not all fit at one table.
                await group.all_seated.wait()
            await connection.send(commands.Start())
        elif None in view.players and group.seated == group.seats:
            group.say("Waiting for the other seats. With --start, house bots fill them.")

    async def _follow(self, connection: Connection, update: Update) -> None:
        if self._tells_scores and not self._group.has_several_bots:
            self._tell_scores(update)
        self._asked = update
        self._open_prompt = update.prompt.id if update.prompt else None
        self._has_work.set()
        was_over = self._over
        self._over = bool(update.view.winners)
        self._played += self._over and not was_over
        if self._over and self._played != self._games:
            await connection.send(commands.Rematch())

    def _tell_scores(self, update: Update) -> None:
        names = [wording.owner_of(update.view, seat) for seat in range(update.view.rules.players)]
        for event in update.events:
            if isinstance(event, HandScored):
                lines = zip(names, event.scores, event.totals, strict=True)
                self._group.say(
                    f"Hand {event.hand_number}: " + ", ".join(f"{n} {s:+} ({t})" for n, s, t in lines)
                )
            elif isinstance(event, GameOver):
                self._group.say(f"Game over: {listed(names[seat] for seat in event.winners)} won.")

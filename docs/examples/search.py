"""Try each card in several deals that fit what has been seen. It is slow: about 15 s a deal in the arena."""

from statistics import fmean

from hearts_client.sdk import Bot, Card, Position


class Search(Bot):
    deals = 10

    def play(self, position: Position) -> Card:
        if len(position.options) == 1:
            return position.options[0]
        # Every card is tried in the same deals, so that luck cancels out.
        worlds = [position.sample() for _ in range(self.deals)]

        def cost(card: Card) -> float:
            results = [world.after(card).play_out() for world in worlds]
            return fmean(scores[position.seat] - fmean(scores) for scores in results)

        return min(position.options, key=cost)

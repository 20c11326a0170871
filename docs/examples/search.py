"""Try each card in many deals that fit what has been seen: hearts arena search.py,deals=100 casual"""

from hearts_client.sdk import Bot, Card, Position


class Search(Bot):
    deals = 30
    policy = "strong"  # "random" is twenty times as quick, and too poor a guide to beat casual.

    def play(self, position: Position) -> Card:
        if len(position.options) == 1:
            return position.options[0]
        # Every card is tried in the same deals, so that luck cancels out.
        worlds = position.samples(self.deals)

        def cost(card: Card) -> float:
            scores = worlds.after(card).play_out(self.policy)
            return scores[:, position.seat].mean() - scores.mean()

        return min(position.options, key=cost)

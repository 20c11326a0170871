"""Try the likeliest cards in many deals that fit what has been seen: hearts arena search.py casual"""

from math import log

from hearts_client.sdk import Bot, Card, Position


class Search(Bot):
    deals = 30
    policy = "strong"  # "random" is far quicker, but a poor guide.
    trust = 0.3  # So few deals are noisy, so an unlikely card has to be clearly better.

    def play(self, position: Position) -> Card:
        chances = position.probabilities()
        likeliest = sorted(chances, key=lambda card: -chances[card])[:3]
        if len(likeliest) == 1:
            return likeliest[0]
        # Every card is tried in the same deals, so that luck cancels out.
        worlds = position.samples(self.deals, likely=True)

        def cost(card: Card) -> float:
            scores = worlds.after(card).play_out(self.policy)
            return scores[:, position.seat].mean() - scores.mean() - self.trust * log(chances[card] + 1e-6)

        return min(likeliest, key=cost)

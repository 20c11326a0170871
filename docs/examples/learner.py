"""`python learner.py` trains an agent with Stable-Baselines3. Then this file is a bot that plays by it."""

from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from hearts_client.sdk.environment import seat_env
from hearts_client.sdk.learning import Agent

MODEL = Path(__file__).with_name("learner.zip")


class Learner(Agent):
    def __init__(self):
        self.model = MaskablePPO.load(MODEL, device="cpu")

    def act(self, observation, mask, position):
        return self.model.predict(observation, action_masks=mask, deterministic=True)[0]


def train(steps=200_000):
    tables = make_vec_env(lambda: seat_env("random"), n_envs=32, seed=1)
    model = MaskablePPO(
        "MlpPolicy",
        tables,
        learning_rate=1e-3,
        n_steps=128,
        batch_size=512,
        n_epochs=4,
        gae_lambda=0.7,
        seed=1,
    )
    model.learn(steps).save(MODEL)


if __name__ == "__main__":
    train()

"""The optimiser."""

from collections.abc import Iterable

import torch
from torch import nn

_NARROW = 6  # A matrix with no more rows than this is an output, which does better with Adam.


def optimisers_for(parameters: Iterable[nn.Parameter]) -> list[torch.optim.Optimizer]:
    matrices, rest = list[nn.Parameter](), list[nn.Parameter]()
    for each in parameters:
        (matrices if each.dim() == 2 and min(each.shape) > _NARROW else rest).append(each)
    return [Muon(matrices), torch.optim.Adam(rest, betas=(0.9, 0.99))]


def descend(loss: torch.Tensor, optimisers: list[torch.optim.Optimizer], rate: float) -> None:
    torch.autograd.backward(loss)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
        optimiser.zero_grad()


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's step made nearly orthogonal. Torch's needs bfloat16, slow on most CPUs."""

    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for matrix in (each for each in self.param_groups[0]["params"] if each.grad is not None):
            momentum = (
                self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.1)
            )
            tall = matrix.shape[0] > matrix.shape[1]
            step = matrix.grad.lerp(momentum, 0.9)
            step = (step.T if tall else step) / (step.norm() + 1e-12)
            for _ in range(5):  # Newton-Schulz
                square = step @ step.T
                step = torch.addmm(
                    step, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445
                )
            matrix.mul_(1 - 0.02 * rate).sub_(
                step.T if tall else step, alpha=rate * 0.2 * max(matrix.shape) ** 0.5
            )

"""The training loop that the embryo networks share."""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


class Job:
    """A network, and a function that draws a batch and returns the loss on it."""

    def __init__(
        self,
        network: nn.Module,
        loss: Callable[[], Tensor],
        *,
        steps: int,
        rate: float = 4e-3,
        decay: float = 0.1,
    ) -> None:
        self.network = network.to(DEVICE, memory_format=torch.channels_last).train()
        self.loss, self.steps, self.peak_rate, self.decay = loss, steps, rate, decay
        self.filters: dict[torch.Size, list[Tensor]] = defaultdict(list)
        matrices, biases = [], []
        for weight in network.parameters():
            if weight.ndim == 4 and min(weight.shape[:2]) >= 16:
                self.filters[weight.shape].append(weight)
            else:
                (matrices if weight.ndim > 1 else biases).append(weight)
        self.momenta = {
            shape: torch.zeros(len(same), shape[0], shape[1:].numel(), device=DEVICE)
            for shape, same in self.filters.items()
        }
        groups = [{"params": matrices, "weight_decay": decay}, {"params": biases, "weight_decay": 0.0}]
        self.adam = torch.optim.AdamW(groups)

    def run(self) -> None:
        for step in range(1, self.steps + 1):
            share = step / self.steps
            rate = self.peak_rate * min(share / 0.05, (1 - share) / 0.95)
            for group in self.adam.param_groups:
                group["lr"] = rate
            self.network.zero_grad()
            self.loss().backward()
            self.adam.step()
            self._step_filters(rate)

    @torch.no_grad()
    def _step_filters(self, rate: float) -> None:
        """Muon (Jordan et al. 2024): momentum, made orthogonal by Newton-Schulz steps."""
        for shape, same in self.filters.items():
            gradient = torch.stack([weight.grad for weight in same]).flatten(2)
            momentum = self.momenta[shape].lerp_(gradient, 0.1)
            update = gradient.lerp(momentum, 0.9)
            update = (update / (update.norm(dim=(1, 2), keepdim=True) + 1e-9)).bfloat16()
            for _ in range(4):
                gram = update @ update.mT
                polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.baddbmm(update, polynomial, update, beta=3.4445)
            update = update.float() * (rate * 0.2 * max(update.shape[1:]) ** 0.5)
            for weight, change in zip(same, update, strict=True):
                weight.mul_(1 - rate * self.decay).sub_(change.view(shape))

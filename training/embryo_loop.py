"""Training several small networks side by side. On a GPU each step is replayed as one CUDA graph."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
torch.backends.cudnn.benchmark = True


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, cache_enabled=False)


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
        muon: bool = True,
    ) -> None:
        self.network = network.to(DEVICE, memory_format=torch.channels_last).train()
        self.loss, self.steps, self.peak_rate, self.decay = loss, steps, rate, decay
        self.done = torch.zeros((), device=DEVICE)
        self.rate = torch.zeros((), device=DEVICE)
        self.filters: dict[torch.Size, list[Tensor]] = defaultdict(list)
        matrices, biases = [], []
        for weight in network.parameters():
            if muon and weight.ndim == 4 and min(weight.shape[:2]) >= 16:
                self.filters[weight.shape].append(weight)
            else:
                (matrices if weight.ndim > 1 else biases).append(weight)
        self.momenta = {
            shape: torch.zeros(len(same), shape[0], shape[1:].numel(), device=DEVICE)
            for shape, same in self.filters.items()
        }
        groups = [{"params": matrices, "weight_decay": decay}, {"params": biases, "weight_decay": 0.0}]
        on_gpu = DEVICE.type == "cuda"
        self.adam = torch.optim.AdamW(groups, lr=self.rate, fused=on_gpu, capturable=on_gpu)

    def step(self) -> None:
        self.done += 1
        share = self.done / self.steps
        self.rate.copy_(self.peak_rate * torch.minimum(share / 0.05, (1 - share) / 0.95).clamp(min=0))
        self.network.zero_grad()
        self.loss().backward()
        self.adam.step()
        self._step_filters()

    @torch.no_grad()
    def _step_filters(self) -> None:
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
            update = update.float() * (self.rate * 0.2 * max(update.shape[1:]) ** 0.5)
            for weight, change in zip(same, update, strict=True):
                weight.mul_(1 - self.rate * self.decay).sub_(change.view(shape))


def train_together(jobs: Sequence[Job]) -> None:
    """Run the jobs to their ends. One of these networks alone leaves most of a GPU idle."""
    steppers = [_replayed(job) if DEVICE.type == "cuda" else job.step for job in jobs]
    for step in range(max(job.steps for job in jobs)):
        for job, stepper in zip(jobs, steppers, strict=True):
            if step < job.steps:
                stepper()
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    for job in jobs:
        job.network.zero_grad()
        job.network.eval()


def _replayed(job: Job) -> Callable[[], None]:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(2):
            job.step()
    torch.cuda.synchronize()
    job.network.zero_grad()
    with torch.cuda.graph(graph, stream=stream):
        job.step()
    job.done.zero_()
    torch.cuda.synchronize()

    def replay() -> None:
        with torch.cuda.stream(stream):
            graph.replay()

    return replay

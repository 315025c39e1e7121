"""An engine from before continuous batching: it serves eight requests together, to their end.

    orrery run topology.yaml --plugin static_batching.py --lp-kind static-batching
"""

import orrery


class StaticBatching(orrery.Lp):
    uses_gpus = True

    def __init__(self) -> None:
        self.waiting: dict[int, orrery.Request] = {}
        self.running: list[orrery.Request] = []
        self.tokens = 0  # What each of the running requests has been sent.

    def on_request(self, request: orrery.Request, context: orrery.Context) -> None:
        self.waiting[request.id] = request
        # A request waits while the LP is busy, and this timer fires after all that have waited.
        context.set_timer(0, context.now_s)

    def on_abort(self, request_id: int, context: orrery.Context) -> None:
        self.waiting.pop(request_id, None)

    def on_timer(self, timer: int, context: orrery.Context) -> None:
        """A step has ended, or an idle engine has been sent work."""
        self.running = [request for request in self.running if not context.emit(request.id)]
        self.tokens += 1
        if self.running:
            contexts = sum(request.input_tokens + self.tokens for request in self.running)
            batch = orrery.Batch(len(self.running), contexts)
        elif self.waiting:
            self.running = [self.waiting.pop(key) for key in list(self.waiting)[:8]]
            self.tokens = 0
            batch = orrery.Batch(prefills=[(request.input_tokens, 0) for request in self.running])
        else:
            return
        context.set_timer(0, context.run_step(batch))

    def load(self) -> orrery.Load:
        return orrery.Load(waiting=len(self.waiting), running=len(self.running))

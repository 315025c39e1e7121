"""The hardware that vLLM is told of. With it, vLLM neither looks for a GPU nor loads kernels."""

from vllm.platforms.interface import Platform, PlatformEnum


class SimulatedPlatform(Platform):  # type: ignore[misc]
    _enum = PlatformEnum.OOT
    device_name = "orrery"
    device_type = "cpu"

    @classmethod
    def import_kernels(cls) -> None:
        pass

"""Whether a brain's registries answer."""

from brain_git.errors import BrainError
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries.hub import Hub, each


def unreachable(inventory: Inventory) -> dict[str, BrainError]:
    """For each configured registry whose skills cannot be listed, the reason."""
    registries = inventory.settings.registries
    listings = each(Hub(inventory.view.repo).listing, registries, "Asking registries")
    pairs = zip(registries, listings, strict=True)
    return {source.name: found for source, found in pairs if isinstance(found, BrainError)}

"""Skills and registries to test with."""

import yaml

from tests.support.sandbox import Sandbox

LOCK = "brain/wiki/skills/index.yaml"
SETTINGS = "brain/boot/skills.yaml"
MACHINE = "brain/boot/local.yaml"
BODY = "".join(f"step {number}\n" for number in range(1, 13))


def skill(name, header="", version="1.0.0"):
    """The text of a `SKILL.md`."""
    top = f"name: {name}\ndescription: Does {name}\nversion: {version}\n{header}".rstrip()
    return f"---\n{top}\n---\n\n{BODY}"


def locked(brain):
    return yaml.safe_load(brain.read(LOCK))["installed"]


def tree(sandbox, path):
    return sandbox.git("rev-parse", f"HEAD:{path}")


class Registry(Sandbox):
    url = None

    def publish(self, name, header="", **files):
        extra = {f"skills/{name}/{path}": content for path, content in files.items()}
        return self.commit({f"skills/{name}/SKILL.md": skill(name, header), **extra})

    def change(self, name, old, new):
        self.replace(f"skills/{name}/SKILL.md", old, new)
        return self.commit()

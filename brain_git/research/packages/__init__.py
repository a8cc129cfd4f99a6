"""What package managers' manifests declare, and what their lock files resolve it to."""

from brain_git.research.packages.cargo import CARGO
from brain_git.research.packages.composer import COMPOSER
from brain_git.research.packages.go import GO
from brain_git.research.packages.npm import NPM
from brain_git.research.packages.python import PYTHON
from brain_git.research.packages.ruby import RUBY

ECOSYSTEMS = {each.name: each for each in (NPM, PYTHON, CARGO, GO, RUBY, COMPOSER)}

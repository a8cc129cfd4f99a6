"""The rules that hold in one kind of brain and not in another."""

from typing import NamedTuple


class Rules(NamedTuple):
    """How a brain's pages are written and judged. The defaults are a project's."""

    owns_whole_root: bool = False
    """Every file under the root is the brain's, except the documents that are read in place."""
    may_be_vault: bool = False
    """The setting `vault` is obeyed."""
    has_machine_file: bool = False
    """`boot/local.yaml` describes one machine, and so stays out of git."""
    has_loose_files: bool = False
    """Markdown beside the brain's folders may link to pages, though the catalog omits it."""
    needs_headers: bool = True
    """A page's header gives its date and its type, and a diary entry's its project."""
    needs_indexes: bool = True
    """A folder of pages has an index. Otherwise only an index that has a list is kept current."""
    needs_slugs: bool = True
    """A file is named in lower case with hyphens. Otherwise its name is free, and is its title."""
    files_by_kind: bool = True
    """A page lives in `pages/` or in a wiki kind. Otherwise its writer chooses any folder."""
    needs_links: bool = True
    """Each page can be reached from a project or an index. Otherwise the folder's custom counts."""
    forgives_plain_notes: bool = False
    """What is wrong with a page that has no truth is its writer's business, and blocks nothing."""
    allows_dangling_links: bool = False
    """A link may name a page that is still to be written."""
    links_as_obsidian: bool = False
    """A link leads to the one file that Obsidian would open, and is spelled as Obsidian would."""
    has_inline_tags: bool = False
    """A `#word` in a page's text is a tag."""
    has_embeds: bool = False
    """`![[page]]` shows one page inside another."""
    has_templates: bool = False
    """Pages are often made from a template or from a neighbour, and so share wording."""
    has_tasks_in_notes: bool = False
    """A dated checkbox in any page is a task, and the diary is written in daily notes."""
    has_queries: bool = False
    """A base, or a block of code in a page, may select pages by a link."""
    any_page_is_a_project: bool = False
    """Diary entries may belong to any page, or to none."""
    allows_any_size: bool = False
    """A page may be a mere label, or a long reference, on purpose."""


PROJECT = Rules()

PERSONAL = Rules(
    owns_whole_root=True, may_be_vault=True, has_machine_file=True, has_loose_files=True
)

VAULT = PERSONAL._replace(
    has_loose_files=False,
    needs_headers=False,
    needs_indexes=False,
    needs_slugs=False,
    files_by_kind=False,
    needs_links=False,
    forgives_plain_notes=True,
    allows_dangling_links=True,
    links_as_obsidian=True,
    has_inline_tags=True,
    has_embeds=True,
    has_templates=True,
    has_tasks_in_notes=True,
    has_queries=True,
    any_page_is_a_project=True,
    allows_any_size=True,
)


class Reach(NamedTuple):
    """What follows from whom a brain serves. The defaults are for one repository."""

    command: str = "git brain"
    """How a hint spells the program, so that it works on this brain."""
    name: str = "brain here"
    """What a message calls it, as in "there is no brain here"."""
    owner: str = "this project"
    """Whose rules an agent is told that it has broken."""
    id_prefix: str = ""
    """What stands before a page's id when it is shown from another repository."""
    links_skills_into_home: bool = False
    """Agents find its skills in the user's home folder, and not in the repository."""
    commits_skills: bool = False
    """`commit` takes in edits to skills, since no one runs `git commit` in the brain's folder."""


ONE_REPOSITORY = Reach()

EVERY_REPOSITORY = Reach(
    command="git brain -g",
    name="global brain",
    owner="the user's global brain",
    id_prefix="global:",
    links_skills_into_home=True,
    commits_skills=True,
)
"""The global brain's, whatever its kind."""

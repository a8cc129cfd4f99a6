"""Pages to search, and the ids that a search finds."""

FILLER = "Nothing of note is said in this sentence. "


def page(truth, title="Untitled", entries="", **fields):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    timeline = f"\n\n## Timeline\n\n{entries}" if entries else ""
    return f"---\ntitle: {title}\n{header}---\n\n<!-- compiled_truth -->\n\n{truth}{timeline}\n"


def fill(brain, **pages):
    for name, text in pages.items():
        brain.write(f"brain/pages/{name}.md", text if text.startswith("---") else page(text))


def found(brain, query, **how):
    return [hit.id for hit in brain.library.recall.search(query, **how)]

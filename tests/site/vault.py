"""An invented Obsidian vault with a note for each thing that Obsidian draws."""

from base64 import b64decode

PIXEL = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
STRANGERS = 40
NOTES = {
    "Bread": "---\nmade: 2026\nflour: '[[Rye]]'\n---\nThe opening. #food/baked\n\n"
    "## Proof\nLet it rise.[^1]\n\n### Cold\nOvernight.\n\n## Bake\n"
    + "Wait.\n\n" * 60
    + "Very hot. ^heat\n\n- Salt\n- Water ^wet\n\n[^1]: For an hour.\n",
    "Rye": "[![Badge](https://example.invalid/b.svg)](https://example.invalid)\n\n"
    "# Secale cereale\n\nA grain for 甲 and 乙.\n",
    "Barley": "---\naliases: [Hordeum]\n---\nA grain.\n",
    "Grains": "# Hordeum and Secale cereale, as [[Rye\\|rye]]\n\n" + "Hordeum Secale cereale " * 20,
    "Embeds": "![[Bread#Proof]]\n![[Bread#^heat]]\n![[Bread#^wet]]\n![[Barley]]\n"
    "![[loaf.png|40]]\n",
    "Links": "[[Bread#Bake]] [[Bread#^heat|heat]] [[loaf.png]] https://example.invalid/a README.md",
    "Marks": "> [!warning] Mind **this**\n> It burns.\n\n> [!faq]- Why?\n> Steam.\n\n"
    "A ==bright *idea*==.[^n]\nA new line, $x^2$.\n\n$$\n\\frac{1}{2}\n$$\n\n"
    "[^n]: The small print.\n",
    "Html": '<span style="color: red; position: fixed" class="skip" id="search">Red</span> Vec<T> '
    '<b onclick="console.log(1)">bold</b> <a href="javascript:console.log(2)">link</a>\n\n'
    '<script>console.log(3)</script>\n\n<img src="https://example.invalid/a.png" alt="far">\n'
    '<iframe src="https://example.invalid/film"></iframe>\n\n<div>Left open\n',
    "Diagram": "```mermaid\nflowchart LR\n  Mix --> Bake\n```\n",
    "Table": "|" + " A long heading |" * 8 + "\n|" + "---|" * 8 + "\n|" + " some plain words |" * 8,
    "Leaf": "[[Hub]] [[Twig]]",
    "Twig": "[[Bud]]",
    "Bud": "",
    "Hub": "",
} | {f"Far/Stranger {number}": "[[Hub]]" for number in range(STRANGERS)}


def adopt(sandbox, files):
    settings = {"boot/brain.md": "# Brain\n", "boot/skills.yaml": "vault: true\n"}
    sandbox.commit(settings | {".obsidian/app.json": "{}"} | files)
    return sandbox


def fill(sandbox):
    adopt(sandbox, {f"{name}.md": text for name, text in NOTES.items()} | {"loaf.png": PIXEL})

# Whether each finding was right, by the key that its benchmark prints. All is model-labelled.

# Right: it takes back a fix or a decision, and its message shows no sign of knowing that.
undoing:
  right:
    - curl b9d66dca  # Moves back an assignment that was moved to prevent a longjmp warning.
    - hono 5be46992  # A refactoring restores the return types that a fix had replaced.
  wrong:
    # Undone on purpose, though the commit is not named.
    - caddy 3bee569a
    - click 18d6551b
    - click 4b32ee7d
    - click 6ec3e65a
    - click 7eb57cff
    - client_golang 1335ef46
    - client_golang 15c9ded5
    - client_golang 4eb539fa
    - curl 63dc2a84
    - curl cc8b8137
    - hono 5fc8aadf
    # The code is moved or rewritten.
    - click cf31c154
    - client_golang d3ebb291
    - curl 1ec912d2
    - curl 5aeef9c1
    - curl 937899a3
    - hono 49ce5376
    - hono a60e46ae
    # Part of a commit is undone on purpose. Most were judged without their diffs.
    - caddy 25dea290
    - click 11bfb2c9
    - click 1602436c
    - client_golang b686a9e0
    - curl 00da16ca
    - hono 03fc36f7
    - hono 68808453
    - hono 86270100

# Right: the sentence offers the name as this repository's now, and it is not there.
vanished:
  right:
    - fnox f84bc0f7 src/config.rs
    - fnox f84bc0f7 src/env.rs
    - fnox f84bc0f7 src/providers
    - pal-mcp-server 18f6f16a consensus_stance
    - pal-mcp-server CLAUDE.md consensus_stance
    - repomix browser/CLAUDE.md app
    - repomix browser/CLAUDE.md manifest.json
    - repomix browser/CLAUDE.md styles
  wrong:
    # The path still leads to the file, through a link.
    - repomix e0924b64 .claude/skills/contextual-commit/SKILL.md

# Right: the vault's owner would do well to act on it.
clutter:
  right:
    - AglaiaNorza stub basi di dati 2/UML.md
    - Ludobico stub Detectron2/Models/Config/VitDet L.md
    - Ludobico stub LangChain/chain methods/Untitled.md
    - Ludobico stub Linux/Linux shortcut.md
    - Ludobico stub Pytorch/torch.nn/Containers/torch.md
    - marcjulianschwarz stub coding/notes/Remove Overloading of Things.md
    - marcjulianschwarz stub concepts/Separate Places of Work and Relaxation.md
  wrong:
    # A decorator and a class are two subjects.
    - Ludobico duplicate LangChain/langchain_core/tools/@tool.md
    # It is reported as a stub already.
    - Ludobico naming LangChain/chain methods/Untitled.md
    # A plugin keeps its settings in these.
    - Ludobico stub Obsidian-Vault.md
    - Ludobico stub Vault.md

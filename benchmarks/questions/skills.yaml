# For benchmarks/choosing.py. All is model-labelled, and none of it was used for tuning.

# Written before the ranking was.
needs:
  - fill in a PDF form
  - make a slide deck for my talk
  - work with a spreadsheet and its formulas
  - write a Word document with tracked changes
  - find out why my test keeps failing
  - write tests before the code
  - review a pull request
  - write a good commit message
  - make my slow SQL queries faster
  - set up continuous integration on GitHub
  - package my app in a small container
  - deploy to a Kubernetes cluster
  - write Terraform for my cloud setup
  - check my site for accessibility problems
  - take card payments in my shop
  - add login with OAuth to my API
  - build a server that gives tools to an AI agent
  - write a new skill for my agent
  - test my web app in a real browser
  - draw an architecture diagram
  - write a README for my project
  - look for security holes in my code
  - keep passwords and keys out of the pipeline
  - write a report after an outage
  - set up dashboards and alerts for my service
  - answer questions from my documents with an LLM
  - improve my prompts
  - manage state in a React app
  - write async code in Python
  - speed up a slow Python program
  - design a REST API
  - change a database schema without downtime
  - record why we made an architecture decision
  - turn an idea into a product requirements document
  - clean up messy code without changing behaviour
  - generate a picture from a description
  - turn a recording into text
  - write release notes from the git history
  - comply with European privacy law
  - estimate how big the market for my startup is

# A random sample, by folder, with the families that fit each. Labelled before the classifier ran.
families:
  skills/suggest-awesome-github-copilot-instructions: [code_gen]
  skills/create-implementation-plan: [code_gen]
  skills/react19-source-patterns: [code_gen]
  skills/create-readme: [email_draft]
  skills/javax-to-jakarta-migration: [code_gen]
  skills/qdrant-monitoring/debugging: [audit]
  skills/plantuml-ascii: [image]
  skills/arize-link: [unclassified]
  skills/breakdown-plan: [schedule, code_gen]
  skills/ui-screenshots: [image]
  skills/tm7-threat-model: [audit]
  skills/microsoft-code-reference: [browse_web, code_gen]
  skills/architecture-blueprint-generator: [code_gen, email_draft]
  skills/sql-code-review: [audit]
  skills/rhino3d-scripts: [code_gen]
  skills/qdrant-scaling/scaling-data-volume/vertical-scaling: [compute]
  skills/namecheap: [publish, compute]
  skills/convert-pdf-to-md: [compute]
  skills/qdrant-version-upgrade: [compute]
  skills/java-springboot: [code_gen]
  skills/dataverse-python-advanced-patterns: [code_gen]
  skills/incident-postmortem: [audit]
  skills/engineering/prototype: [code_gen]
  skills/deprecated/qa: [audit]
  skills/engineering/resolving-merge-conflicts: [code_gen]
  skills/engineering/grill-with-docs: [audit, memory_ops]
  skills/engineering/domain-modeling: [code_gen, memory_ops]
  skills/engineering/research: [browse_web]
  skills/.experimental/linear: [schedule]
  skills/.experimental/create-plan: [code_gen]
  skills/.curated/notion-knowledge-capture: [memory_ops]
  domain-name-brainstormer: [browse_web]
  twitter-algorithm-optimizer: [publish, email_draft]
  artifacts-builder: [code_gen]
  template-skill: [unclassified]
  image-enhancer: [image]
  meeting-insights-analyzer: [meeting_action]
  file-organizer: [compute, memory_ops]
  raffle-winner-picker: [compute]
  changelog-generator: [publish]

# The verb families' keywords. Each matches whole words, in any letter case, and its plural.
# Describe a kind of work here, never one skill. Give a keyword to one family only.

# Words that name a kind of work, and seldom mean anything else.
telling:
  image: [photo, picture, illustration, art, artwork, gif, logo, icon, poster, drawing, diagram,
    infographic, thumbnail, video, animation, typography, color palette, colour palette,
    visual design, graphic design, ui design, design system, mockup, wireframe, image generation,
    generate image, edit image, figma, photoshop]
  email_draft: [email, e mail, mail, mailbox, gmail, outlook, smtp, imap, newsletter, outreach,
    copywriting, ghostwrite, proofread, proofreading, comms, cover letter, press release,
    send a message, send message, write documentation]
  meeting_action: [meeting, meeting minutes, meeting notes, meeting transcript, action item,
    standup, retrospective, attendee, conference call]
  browse_web: [scrape, scraper, scraping, crawl, crawler, browse, browsing, web search,
    search the web, research, literature review, browser automation, osint]
  memory_ops: [remember, recall, knowledge base, knowledge graph, wiki, diary, note taking,
    second brain, bookmark, project memory, agent memory, long term memory, persistent memory,
    obsidian, zettelkasten, new brain, add a brain, into the brain]
  code_gen: [coding, programming, refactor, refactoring, scaffold, scaffolding, boilerplate,
    frontend, backend, code generation, generate code, write code, writing code, mcp server,
    test driven development, worktree, rebase, merge conflict]
  schedule: [calendar, schedule, scheduling, scheduler, cron, reminder, appointment, deadline,
    time blocking]
  compute: [spreadsheet, excel, xlsx, csv, pdf, docx, pptx, word document, sql, dataset,
    statistics, calculate, calculation, math, machine learning, data analysis, etl, simulation,
    forecast, jupyter, transcribe, ocr]
  audit: [audit, auditing, auditor, code review, lint, linter, linting, vulnerability, security,
    compliance, qa, debug, debugging, diagnose, troubleshoot, troubleshooting, verification,
    postmortem, root cause, testing, unit test, test suite, test coverage, static analysis,
    fuzz, fuzzer, fuzzing, pentest, penetration test, threat model, critique]
  publish: [publish, publishing, deploy, deploying, changelog, release notes, blog, cms, wordpress,
    static site, static html, social media, tweet, seo]

# Words that turn up in many kinds of work: what it is done to or with, or a word of two meanings.
loose:
  image: [image, visual, design, theme, styling, font, brand, color, colour, sketch, draw, render,
    png, svg, aesthetic]
  email_draft: [message, messaging, communication, reply, draft, drafting, sms, slack, prose,
    letter, proposal, announcement, documentation, translate, tone, inbox, messaggio]
  meeting_action: [transcript, agenda, minutes, follow up]
  browse_web: [browser, web, website, url, search, fetch, download, lookup, news,
    playwright, puppeteer, selenium, ricerca]
  memory_ops: [memory, note, knowledge, journal, brain, archive, checkpoint, vault, organize,
    organise]
  code_gen: [code, codebase, development, implement, implementation, implementing, build, building,
    builder, app, api, sdk, cli, library, framework, component, plugin, hook, html, css, ui, git,
    github, gitlab, pull request, branch, commit, typescript, javascript, python, react]
  schedule: [recurring, planning, todo, availability, due date]
  compute: [data, database, convert, parse, extract, statistical, metric, chart, docker, container,
    kubernetes, terminal, shell, backup, slide, presentation, firmware, device]
  audit: [test, verify, verifying, validate, validation, review, reviewing, evaluate, evaluation,
    inspect, bug, check, scan, scanner, detect, finding, incident, diagnostic, monitor, monitoring,
    assess, assessment, benchmark, coverage, verifica]
  publish: [release, deployment, hosting, host, dns, post, article, site, upload, production]

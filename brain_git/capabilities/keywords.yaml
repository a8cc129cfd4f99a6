# The verb families' keywords. Each matches whole words, in any letter case and with any ending.
# Describe a kind of work here, never one skill. Give a keyword to one family only.

# Words that name a kind of work, and seldom mean anything else.
telling:
  image: [photo, picture, illustration, art, artwork, gif, logo, icon, poster, drawing, diagram,
    infographic, thumbnail, video, animation, typography, color palette, colour palette,
    visual design, graphic design, ui design, web design, interaction design, design system, mockup,
    wireframe, image generation, generate image, create image, edit image, make image, figma,
    photoshop, screenshot, flowchart, branding, wallpaper, avatar, banner, sprite]
  email_draft: [email, e mail, mail, mailbox, gmail, outlook, smtp, imap, newsletter, outreach,
    copywriting, ghostwrite, proofread, comms, cover letter, press release, send message,
    write documentation, generate documentation, create documentation, technical writing, readme,
    essay, prose, memo, coauthor, co author, prd, requirements document, tutorial, rewrite text]
  meeting_action: [meeting minutes, meeting notes, meeting transcript, action item, standup,
    retrospective, attendee, conference call]
  browse_web: [scrape, scraper, crawl, crawler, browse, web search, search web, research,
    literature review, browser automation, osint, look up, search documentation, competitor]
  memory_ops: [remember, recall, knowledge base, knowledge graph, wiki, diary, note taking,
    take notes, brain, bookmark, project memory, agent memory, long term memory, persistent memory,
    obsidian, zettelkasten, decision record, handoff, glossary]
  code_gen: [programming, refactor, scaffold, boilerplate, frontend, backend, code generation,
    generate code, write code, mcp server, test driven development, tdd, worktree, rebase,
    merge conflict, design pattern, api design, commit message, implementation plan, monorepo,
    microservice, sdk, error handling, state management, software architecture, create skill,
    write skill, prototype, smart contract]
  schedule: [calendar, schedule, cron, reminder, appointment, deadline, time blocking,
    sprint planning, daily plan]
  compute: [spreadsheet, excel, xlsx, csv, pdf, docx, pptx, powerpoint, word document, sql, dataset,
    statistics, calculate, math, machine learning, data analysis, data pipeline, etl, simulation,
    forecast, jupyter, transcribe, ocr, analytics, fine tune, financial model, slide, presentation,
    warehouse, power bi, linux]
  audit: [audit, auditor, code review, review code, lint, linter, vulnerability, security,
    compliance, qa, debug, diagnose, troubleshoot, verification, postmortem, root cause, test, e2e,
    static analysis, fuzz, fuzzer, pentest, penetration test, threat, critique, review, triage,
    forensics, malware, reverse engineering]
  publish: [publish, deploy, deployment, changelog, release notes, blog, cms, wordpress,
    static site, static html, social media, tweet, seo, ci cd, gitops, app store]

# Words that turn up in many kinds of work: what it is done to or with, or a word of two meanings.
loose:
  image: [image, visual, theme, font, brand, color, colour, sketch, render, png, svg, jpeg,
    aesthetic, canvas, 3d, ux, layout]
  email_draft: [message, reply, draft, sms, slack, letter, proposal, announcement, translate, tone,
    inbox, messaggio, article, writing, writer, docs, markdown, story, narrative, copy]
  meeting_action: [meeting, transcript, agenda, minutes, follow up]
  browse_web: [browser, website, url, search, fetch, download, lookup, news, puppeteer, selenium,
    ricerca, online, market]
  memory_ops: [memory, note, knowledge, journal, archive, checkpoint, vault, lesson, decision]
  code_gen: [code, codebase, development, implement, build, builder, app, application, api, cli,
    library, framework, component, plugin, hook, html, css, ui, git, github, gitlab, pull request,
    pr, branch, commit, typescript, javascript, python, react, auth, java, kotlin, swift, rust,
    golang, ruby, php, c#, c++, csharp, dotnet, node, nodejs, vue, angular, nextjs, django, rails,
    spring, bash, graphql, pattern, architecture, module, interface, function, class, async,
    migrate, upgrade, dependency, repository, endpoint, middleware, mcp, prompt, llm,
    best practices, feature, spec, specification, game]
  schedule: [recurring, todo, due date, roadmap, milestone, timeline]
  compute: [data, database, convert, parse, extract, metric, chart, docker, container, kubernetes,
    k8s, terminal, backup, firmware, device, docker image, container image, query, postgres,
    postgresql, mysql, vector, embedding, gpu, training, cloud, aws, azure, gcp, terraform,
    infrastructure, network, cluster, cost, dashboard, audio, speech, invoice]
  audit: [verify, validate, evaluate, inspect, bug, check, scan, scanner, detect, incident,
    diagnostic, monitor, assess, benchmark, coverage, verifica, quality, risk, attack, pytest,
    playwright, accessibility, investigate]
  publish: [release, hosting, dns, post, site, upload, ship, launch, rollout, pipeline]

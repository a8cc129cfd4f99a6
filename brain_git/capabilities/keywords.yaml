# The verb families' keywords. In each table the first row with a match wins. A keyword matches
# whole words, in any letter case, and its plural. Describe a kind of work here, never one skill.

# Words that name a kind of work.
telling:
- meeting_action: [meeting, transcript, meeting minutes, action item, standup, stand up,
    retrospective, attendee, conference call]
- schedule: [calendar, schedule, scheduling, scheduler, cron, reminder, appointment, recurring,
    deadline]
- email_draft: [email, e mail, mail, mailbox, gmail, outlook, smtp, imap, newsletter, outreach]
- image: [image, photo, picture, illustration, art, artwork, gif, logo, icon, poster, drawing,
    diagram, infographic, thumbnail, video, animation, typography, color palette, colour palette]
- audit: [audit, auditing, code review, lint, linter, linting, vulnerability, security, compliance,
    qa, debug, debugging, diagnose, diagnostic, troubleshoot, troubleshooting, verification,
    incident, postmortem, root cause]
- publish: [publish, publishing, deploy, deployment, deploying, release, changelog, blog, cms,
    wordpress, static site, static html, hosting, dns, social media, tweet, seo]
- memory_ops: [memory, remember, recall, knowledge base, knowledge graph, wiki, diary, journal,
    note taking, second brain, checkpoint, bookmark]
- compute: [spreadsheet, excel, xlsx, csv, pdf, docx, pptx, word document, sql, dataset,
    statistics, statistical, calculate, calculation, machine learning, data analysis, etl,
    simulation, forecast]
- code_gen: [codebase, coding, programming, refactor, refactoring, scaffold, sdk, frontend,
    backend, typescript, javascript, python, react, pull request, github, gitlab,
    implementation, development]
- audit: [test, testing, verify, validate, validation, review, reviewing, critique, evaluate,
    evaluation, inspect, bug]
- browse_web: [scrape, scraper, scraping, crawl, crawler, browse, browsing, web search, research,
    playwright, puppeteer, selenium, osint]

# Words that turn up in many kinds of work, and count only where no telling one does.
loose:
- email_draft: [message, messaging, communication, reply, draft, drafting, chat, sms,
    slack, copywriting, prose, letter, proposal, announcement, documentation, messaggio]
- memory_ops: [note, notebook, session, inbox, archive, knowledge, history, organize, organise]
- image: [visual, design system, theme, styling, font, brand, sketch, chart]
- code_gen: [code, script, cli, command, library, framework, component, html, css, ui, server,
    plugin, package manager, git, repo, repository, implement]
- browse_web: [browser, web, website, url, search, fetch, download, lookup, news, ricerca]
- publish: [post, article, site, upload, domain]
- compute: [data, database, convert, parse, extract, analyze, analyse, analysis, metric,
    docker, container, kubernetes, terminal, shell, backup, slide, presentation]
- audit: [check, monitor, monitoring, assess, benchmark, verifica]
- email_draft: [write, rewrite, translate, proofread]
- schedule: [plan, planning, task, todo]

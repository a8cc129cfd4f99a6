"""The code that pages are about: anchors, symbols, digests, confirmations and staleness.

Other parts ask these modules:

    covers          Which files does a glob match?
    repositories    Is this the repository that an anchor names?
    symbols         What does a source file define?
    anchors         What does an anchor stand for now, and is it about these lines?
    confirmations   What has `confirm` recorded?
    verdicts        Does anything vouch for a page's code as it is now?
    stale           Which pages cover these files, which are stale or likely wrong, and why?
    moves           What is an anchor called, now that its code was renamed or moved?
    strays          Which pages may have followed their code to this file?
    patterns        Where does a rule's pattern match?
    names           Does the code have this path, symbol or script? `name_history` says how it went.
    undoing         Which earlier commits does a change undo, and which later one undid this?
    looks           Has the code changed since `stale` showed it?

The others serve those. Nothing here changes a page.
"""

# What the changes that follow the base commits of pages.yaml teach: something that a later change
# could get wrong again. Model-labelled from their messages, before any was replayed.
# Each lesson has the changes at which it is right to ask for it.
click:
  UNSET counts as absent wherever a default is looked up: [4a352253]
  readline must be given the whole prompt, and it must be stripped of ANSI: [2468b709, fe3ad76e]
  "`start` on Windows is a built-in of cmd, with quoting of its own": [c5cced7b, dbf4d14c]
  Of two options with one name, an explicit default wins: [ec822695]
  CliRunner's streams have no fileno by default: [d959898d]
  A parameter's source is recorded before its value is converted: [bc36cd1a]
  Completions for fish are one line each: [c3535905]
  The pager never closes a borrowed stdout: [bc36cd1a, 8a1b1a33]
  version_option takes no more features: [94c191ca]
  The pager's temporary file is text, and is closed before it is deleted: [8b44edff, fc5c7f45]
hono:
  A partial response is never compressed: [67efb27f]
  Objects keyed by a request's input have no prototype: [c85aead0]
  A cached form body has lost its boundary: [80959d47, d7964503]
  Request headers are not split with a regex that backtracks: [93fc250d]
  ETags apply only to safe methods and successful responses: [f6aa913c]
  An ETag must not depend on how a stream is cut into chunks: [7075369e, 26de7313, 7195c248]
  replaceUrlParam must treat names and values as plain text: [653025e5, 4eb022de]
  The client leaves out undefined values, also inside arrays: [d6c0b0de, 2059584f, c4a44071, 1096d66e]
  Every router must agree on wildcards after patterns: [0fc7ffc9, 569b4191, 63bbcf50, a1946287, a10592f3]

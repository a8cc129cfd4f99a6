# Pages for `benchmarks.interruptions`. A model wrote them from the code at each `base`, before it
# had seen the changes that follow. A page is its anchor and its truth.
# `needed` is model-labelled: the changes after which a page no longer held as it was written.
click:
  base: 8c95c73b
  source: src/click
  needed:
    - 2468b709 prompt-echo
    - c5cced7b launching
    - c69643b6 pager-choice
    - 19fd4d6e fish
    - 831c8f09 unknown-command
  pages:
    flag-without-value:
      - src/click/core.py::Option.consume_value
      - An option given without a value arrives as `FLAG_NEEDS_VALUE`. It then prompts if it can, and otherwise takes its `flag_value`. Resilient parsing never prompts.
    option-setup:
      - src/click/core.py::Option.__init__
      - "`flag_value` defaults to `UNSET`, so that None can be a real value. With `prompt=True` the text is made from the option's name. Help text is cleaned with `cleandoc`."
    value-precedence:
      - src/click/core.py::Parameter.consume_value
      - A value comes from the command line, then the environment, then the `default_map`, and last the default. `UNSET` marks a missing one, since None is a valid value.
    help-defaults:
      - src/click/core.py::Option.get_help_extra
      - Help never calls a callable default, and reads it under `resilient_parsing`. A string in `show_default` is shown in place of the value.
    default-map:
      - src/click/core.py::Context.lookup_default
      - "`lookup_default` returns None for a missing name, since subclasses rely on that. A callable in the map is called unless `call` is false."
    unknown-command:
      - src/click/core.py::Group.resolve_command
      - A command is looked up as typed, and then through `token_normalize_func`. An unknown one ends in `ctx.fail` with "No such command", except during completion.
    exit-handling:
      - src/click/core.py::Command.main
      - In standalone mode a `ClickException` is shown and becomes the exit code. EOF and Ctrl-C become `Abort`. A broken pipe exits quietly. Globs are expanded on Windows only.
    deprecated-parameters:
      - src/click/core.py::Parameter.handle_parse_result
      - A deprecated parameter warns in red on stderr, and only when the user gave it. Errors in a value are swallowed under resilient parsing.
    prompt-echo:
      - src/click/termui.py::prompt
      - The prompt is written with `echo`, and only its last character goes to the input function, so that readline's backspace does not erase it. Ctrl-C raises `Abort`.
    confirm-answers:
      - src/click/termui.py::confirm
      - "`confirm` accepts y, yes, n and no in any case, and asks again on anything else. With a default of None an answer is required."
    pager-choice:
      - src/click/_termui_impl.py::pager
      - The pager is `PAGER`, split with shlex, or else less, and then more. Windows pages through a temporary file. There is no paging off a terminal, or on a dumb one.
    pager-colour:
      - src/click/_termui_impl.py::_pipepager
      - The pager runs without a shell. For less with no flags we set `LESS` to -R, so that colours survive. Otherwise `strip_ansi` removes them.
    editor-command:
      - src/click/_termui_impl.py::Editor.edit_files
      - The editor's command is split with `shlex.split` and run without a shell, so a file name cannot inject anything. A failure becomes a `ClickException`.
    launching:
      - src/click/_termui_impl.py::open_url
      - URLs open with `open` on macOS, `start` on Windows and `cygstart` on Cygwin. Explorer is used to locate a file. A missing program gives 127.
    choices:
      - src/click/types.py::Choice
      - A choice is matched after normalizing both sides, and the original choice is returned, so enums work.
    types:
      - src/click/types.py
      - "`convert_type` guesses a type from the default, and falls back to `STRING`. Any other callable is wrapped in `FuncParamType`."
    test-runner:
      - src/click/testing.py
      - "`CliRunner` swaps the standard streams and forces a width of 80, so it is not thread-safe. `StreamMixer` keeps stdout and stderr in order."
    fish:
      - src/click/shell_completion.py
      - Fish completions are one line each, the type and value joined by a comma and the help after a tab. The words come from `COMP_WORDS`.
hono:
  base: b93a2547
  source: src
  needed:
    - aeba9ece server-sent-events
    - b0c2d90e cors
    - eea9735f csrf
  pages:
    cors:
      - src/middleware/cors/index.ts::cors
      - By default any origin is allowed, with GET, HEAD, PUT, POST, DELETE and PATCH. `origin` may be a string, a list or a function.
    etag:
      - src/middleware/etag/index.ts
      - ETags are strong SHA-1 digests by default. `If-None-Match` is compared weakly, and a 304 keeps only the `RETAINED_304_HEADERS`.
    cache:
      - src/middleware/cache/index.ts
      - Only status 200 is cached by default. A response that is private, no-store or no-cache, or that sets a cookie, is skipped. So is one that varies on a header that `vary` does not list.
    csrf:
      - src/middleware/csrf/index.ts
      - Only GET and HEAD count as safe. Other requests are checked when a form could have sent them, by their origin or `Sec-Fetch-Site`.
    body-limit:
      - src/middleware/body-limit/index.ts::bodyLimit
      - "`content-length` is trusted only without `transfer-encoding`. Otherwise the body is read and counted. Too large a body gets 413."
    compression:
      - src/middleware/compress
      - We offer gzip and deflate, and choose by the client's q values through `parseAccept`. A `no-transform` response is left alone.
    method-override:
      - src/middleware/method-override/index.ts
      - The method comes from the form field `_method`, unless a header or query is configured. GET is never overridden. The request is cloned, and a multipart body is read with `formData`.
    cookies:
      - src/utils/cookie.ts
      - Signed cookies use HMAC with SHA-256. The types make `__Secure-` and `__Host-` cookies secure, and partitioned ones too.
    form-bodies:
      - src/utils/body.ts
      - "`parseBody` keeps the last value of a repeated key unless `all` is set. With `dot`, keys with dots become nested objects."
    accept-header:
      - src/utils/accept.ts
      - Accept headers are scanned by hand with `charCodeAt`, since a regular expression could be made to backtrack. Commas within quotes do not split.
    server-sent-events:
      - src/helper/streaming/sse.ts::SSEStreamingApi
      - Each line of the data gets its own prefix. `event`, `id` and `retry` must not contain a line break, or `writeSSE` throws, since that would inject a field.
    client-urls:
      - src/client/utils.ts
      - "`replaceUrlParam` fills in a path's parameters, and drops a missing optional one. `buildSearchParams` skips undefined values and repeats the key for an array."
    routers:
      - src/router
      - "`SmartRouter` tries each router in turn, and keeps the first that does not throw `UnsupportedPathError`. `RegExpRouter` compiles all routes into one expression, and `TrieRouter` takes any route."
    request:
      - src/request.ts
      - A request's body is kept in `bodyCache`, so it can be read twice and in another form. Parameters are decoded only when they contain a percent sign.
    context:
      - src/context.ts
      - The response is made lazily. Setting `res` merges the earlier headers into it, and marks the context `finalized`.

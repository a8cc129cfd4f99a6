# Why is this so? For `benchmarks.reasons`. All is model-labelled.
# `typed` follows `git brain`, and `answer` is the true one, from the history. `evidence` is text of
# the history that was judged to give that answer.
click:
  at: 2c8cd3ac
  questions:
    - typed: why src/click/utils.py:555
      half: tuning
      answer: Flushing at exit after a closed pipe printed errors and gave status 120
      evidence: Prevent error messages/exit code 120 after exiting on EPIPE
    - typed: why src/click/_termui_impl.py:629
      half: held-out
      answer: less catches Ctrl-C for its own use, so click must wait for it to end
      evidence: Less doesn't respect ^C, but catches it for its own UI
    - typed: why src/click/core.py:3412
      half: tuning
      answer: An invalid default must not keep the help from showing
      evidence: If a default value is invalid, it does not prevent showing help text
    - typed: why src/click/utils.py:658
      half: held-out
      answer: On Windows, an argument that is no valid glob made expansion fail
      evidence: doesn't fail if a value is an invalid pattern
    - typed: why src/click/shell_completion.py:406
      half: tuning
      answer: The check of bash's version failed under git-bash on Windows
      evidence: fixing problem on Windows with git-bash
    - typed: why src/click/_termui_impl.py:778
      half: held-out
      answer: With coarse file times, a quick save looked like none
      evidence: the filesystem only provides a resolution of 1 second
    - typed: why src/click/types.py:1155
      half: tuning
      answer: Comparing bytes with a string gave a BytesWarning
      evidence: raises a `BytesWarning`
    - typed: why src/click/testing.py:131
      half: held-out
      answer: The runner keeps stdout and stderr apart, and also their mix in the order written
      evidence: Keep stdout and stderr streams independent
    - typed: search --commits why does atomic open_file not use a temporary file's permissions
      half: tuning
      answer: An existing file must keep its permissions, and a new one follow the umask
      evidence: retains permissions of existing files and respects the current umask
    - typed: search --commits why expand glob patterns in arguments on Windows
      half: held-out
      answer: The shell there does not expand them as Unix shells do
    - typed: search --commits why skip progress bar renders
      half: tuning
      answer: Rendering at each of many fast steps slows the loop
      evidence: for efficiency with very fast iterators
    - typed: search --commits why does CliRunner not expose the file descriptor by default
      half: held-out
      answer: Code that redirected it broke pytest's own capture
      evidence: broke Pytest's `fd`-level capture teardown
hono:
  at: 28a9c128
  questions:
    - typed: why src/validator/validator.ts:129
      half: tuning
      answer: Keys such as __proto__ met the object's inherited properties
      evidence: to prevent __proto__ keys in FormData from polluting
    - typed: why src/utils/stream.ts:32
      half: held-out
      answer: After a client left, writeSSE blocked for ever
      evidence: writeSSE method no longer blocks indefinitely
    - typed: why src/helper/streaming/stream.ts:5
      half: tuning
      answer: Bun destroys the context once the response is returned, so it is held until the stream ends
      evidence: '`c` is destroyed when the request is returned'
    - typed: why src/middleware/compress/index.ts:132
      half: held-out
      answer: Compressed content is not byte-identical, so a strong ETag would be wrong
      evidence: not byte-identical
    - typed: why src/utils/url.ts:127
      half: tuning
      answer: '%25 would otherwise be decoded twice'
    - typed: why src/middleware/body-limit/index.ts:67
      half: held-out
      answer: Transfer-Encoding overrides Content-Length, so a false length could pass the limit
      evidence: Transfer-Encoding takes precedence
    - typed: why src/middleware/serve-static/index.ts:67
      half: tuning
      answer: An encoded backslash is a separator on Windows and reached guarded files
    - typed: why src/context.ts:776
      half: held-out
      answer: A header cannot hold multibyte characters, and a URL without any must not be encoded again
    - typed: search --commits why limit cookie max-age to 400 days
      half: tuning
      answer: The cookie standard's revision, RFC 6265bis, sets that limit
    - typed: search --commits why does the proxy helper delete content-length
      half: held-out
      answer: It is the size of the compressed content, which fetch has decoded
      evidence: Content-Length is the size of the compressed content
    - typed: search --commits why split SSE data on carriage return
      half: tuning
      answer: The SSE specification lets lines end in CR, LF or both
    - typed: search --commits why skip caching when Vary is a star
      half: held-out
      answer: Such a response can never match a later request, and the Cache API refuses it
      evidence: some runtimes throw a TypeError for it

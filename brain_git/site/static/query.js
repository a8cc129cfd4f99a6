// From what was typed to the patterns to look for. It follows `git brain search`, with that command's words.
"use strict";

{
  const UNSPACED = /[\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\u{20000}-\u{3ffff}]+/gu;
  const ENDING = /^(e?s?|ed|ings?|ers?|ly|ness|(at)?ions?|ments?|[ai]ble|al|ive)$/;
  const SPACE_IN_CHINESE = /(?<=[\u3001-\u9fff]) (?=[\u3001-\u9fff])/g;
  const SHORTEST_TYPO = 4;

  /** Lower case with no Latin accents, wide forms or curly quotes. The length stays, so offsets hold for the original. */
  const fold = (text) =>
    text
      .replace(/[\u00c0-\u024f\u1e00-\u1eff\uff01-\uff5e]/g, (letter) => letter.normalize("NFKD")[0])
      .replace(/[“”„«»「」『』]/g, '"')
      .replace(/[‘’]/g, "'")
      .toLowerCase();

  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  /** Whether one wrong, missing, extra or swapped letter is all that parts two words. */
  function isOneMistake(a, b) {
    if (Math.abs(a.length - b.length) > 1) return false;
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    const same = (skipA, skipB) => a.slice(at + skipA) === b.slice(at + skipB);
    return same(1, 1) || same(1, 0) || same(0, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && same(2, 2));
  }

  /** The words of `foo-bar`, and each pair of characters in a script without spaces. */
  function pieces(word) {
    const pairs = (word.match(UNSPACED) ?? []).flatMap((run) => {
      const letters = [...run];
      return letters.slice(1).map((letter, place) => letters[place] + letter);
    });
    return [...pairs, ...(word.replace(UNSPACED, " ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [])];
  }

  class Reader {
    /** `isFound` says whether any page matches a term. */
    constructor({ stop, forms }, isFound) {
      this.isFound = isFound;
      this.stop = stop.map((language) => new Set(language));
      this.byStem = new Map(Object.entries(forms).map(([stem, words]) => [stem, words.split(" ")]));
      this.byWord = new Map([...this.byStem.values()].flatMap((words) => words.map((word) => [word, words])));
    }

    /** The brain's other forms of a word. One that the brain lacks is matched by its longest stem. */
    forms(word) {
      if (this.byWord.has(word)) return this.byWord.get(word);
      const spelled = word.replace(/y(ing)?$/, "i$1");
      for (let end = spelled.length; end >= 3; end--) {
        const stem = spelled.slice(0, end);
        const ending = spelled.slice(end).replace(new RegExp(`^${escaped(stem.at(-1))}(?=[ei])`), "");
        const forms = this.byStem.get(stem) ?? this.byStem.get(`${stem}e`);
        if (forms && ENDING.test(ending)) return forms;
      }
      return [];
    }

    /** Make a term that matches this text anywhere, and each of the `others` as a whole word. */
    term(text, others = []) {
      const whole = others.length ? `\\b(?:${others.join("|")})\\b|` : "";
      return { text, pattern: new RegExp(whole + escaped(text), "g") };
    }

    /** The terms to search for a word. If no page has it, its pieces or its likely corrections stand in. */
    terms(word) {
      const term = this.term(word, this.forms(word));
      if (this.isFound(term)) return [term];
      const parts = pieces(word);
      if (parts[0] !== word) return this.topical(parts, "").map((part) => this.term(part, this.forms(part)));
      if (word.length < SHORTEST_TYPO) return [term];
      const near = [...this.byWord.keys()].filter((other) => isOneMistake(word, other));
      return [this.term(word, near.flatMap((other) => this.forms(other)))];
    }

    /** Drop the stop words of the query's language, unless nothing would be left. An acronym stays. */
    topical(words, typed) {
      const tally = (language) => words.filter((word) => language.has(word)).length;
      const stop = this.stop.reduce((best, language) => (tally(language) > tally(best) ? language : best));
      const acronyms = /[a-z]/.test(typed) ? (typed.match(/\b[A-Z]{2,}\b/g) ?? []).map(fold) : [];
      const kept = words.filter((word) => !stop.has(word) || acronyms.includes(word));
      return kept.length ? kept : words;
    }

    /** Read a query's words, "exact phrases" and #tags. A page needs every phrase and tag, and one of the words. */
    parse(typed) {
      const words = [];
      const phrases = [];
      const tags = [];
      for (const [, hash, phrase, word] of fold(typed.normalize()).matchAll(/(#?)(?:"([^"]+)"?|([^\s",;?!、。]+))/g)) {
        if (hash) tags.push(phrase ?? word);
        else if (phrase) phrases.push({ ...this.term(phrase.replace(SPACE_IN_CHINESE, "")), isRequired: true });
        else words.push(word);
      }
      return { terms: [...phrases, ...this.topical(words, typed).flatMap((word) => this.terms(word))], tags };
    }
  }

  brain.query = { fold, escaped, Reader };
}

// Search in an exported site, over `published` from records.js. A classic script: a file may not load modules.
{
  const PAGE = 20;
  const EXCERPT = 220;
  const LEAD = 60;
  const form = document.querySelector("#search");
  const found = document.querySelector("#found");
  const more = document.querySelector("#more");
  const { records } = published;
  const filler = new Set(published.filler);
  let limit = PAGE;

  /** Traditional and Simplified forms of a character match each other. */
  const spelled = (character) => `(?:${[character, ...(published.variants[character] ?? "")].join("|")})`;

  /** A pattern for each thing asked about: the start of a word, or a pair of Chinese characters. */
  function termsOf(query) {
    const text = query.normalize("NFKC").toLowerCase();
    const subject = text.replace(new RegExp(published.fillerHan, "g"), " ");
    const runs = (within) => within.match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];
    const meaningful = runs(subject).filter((run) => !filler.has(run));
    const sources = (meaningful.length ? meaningful : runs(text)).flatMap((run) => {
      const [first, ...others] = run;
      if (/\p{sc=Han}/u.test(first)) return others.length ? others.map((each, at) => spelled(others[at - 1] ?? first) + spelled(each)) : spelled(first);
      const stem = run.replace(/(?<=.{3})(?:ing|ie[sd]|e[sd]|[esy])$/, "");
      return /^[a-z\d]/.test(run) ? `(?<![a-z\\d])${stem}[a-z\\d]*` : stem;
    });
    return [...new Set(sources)].map((source) => new RegExp(source, "i"));
  }

  /** Rare terms count for more, as do a match in the title and, up to a point, repeated matches. */
  function scores(terms) {
    const totals = records.map(() => (terms.length ? 0 : 1));
    for (const term of terms) {
      const everywhere = new RegExp(term, "gi");
      const weights = records.map(({ id, title, gist, passages }) => {
        const count = [id, gist, ...passages].join(" ").match(everywhere)?.length ?? 0;
        return (term.test(title) ? 2 : 0) + (2 * count) / (count + 1);
      });
      const rarity = Math.log(1 + records.length / (1 + weights.filter(Boolean).length));
      weights.forEach((weight, at) => (totals[at] += weight * rarity));
    }
    return totals;
  }

  function hits(terms) {
    const { layer, state, since, until } = Object.fromEntries(new FormData(form));
    const admits = (record) =>
      (!layer || record.layer === layer) &&
      (!state || record.state === state) &&
      (!(since || until) || (record.date && record.date >= since.slice(0, record.date.length) && record.date <= (until || "9")));
    const totals = scores(terms);
    const ranked = [...records.keys()].filter((at) => totals[at]).sort((a, b) => totals[b] - totals[a]);
    // Words from any entry of a chain find the one in force.
    const shown = ranked.map((at) => records[terms.length && !state ? records[at].inForce : at]);
    return [...new Set(shown)].filter((record) => record.listed && admits(record));
  }

  function mark(target, text, terms) {
    const spans = terms.flatMap((term) => [...text.matchAll(new RegExp(term, "gi"))].map((match) => [match.index, match.index + match[0].length]));
    let done = 0;
    for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
      if (end <= done) continue;
      if (start > done || !done) target.append(text.slice(done, start), document.createElement("mark"));
      target.lastChild.append(text.slice(Math.max(start, done), end));
      done = end;
    }
    target.append(text.slice(done));
  }

  /** The first passage, or the one that shows why this is a hit when the title and the gist do not. */
  function excerpt({ title, gist, passages }, terms) {
    const anyTerm = new RegExp(terms.map((term) => term.source).join("|"), "i");
    const matched = !anyTerm.test(`${title} ${gist}`) && passages.find((passage) => anyTerm.test(passage));
    const rest = (matched || passages[0]).replace(gist, "").trimStart();
    const first = matched ? rest.search(anyTerm) : 0;
    const start = first > EXCERPT - LEAD ? first - LEAD + rest.slice(first - LEAD, first).indexOf(" ") + 1 : 0;
    return (start ? "…" : "") + rest.slice(start, start + EXCERPT) + (rest.length > start + EXCERPT ? "…" : "");
  }

  function item(record, terms) {
    const made = document.querySelector("#hit").content.firstElementChild.cloneNode(true);
    const [state, layer, date] = made.querySelector(".facts").children;
    const named = (filter) => form[filter].querySelector(`[value="${record[filter]}"]`).text;
    made.querySelector("a").href = record.href;
    mark(made.querySelector("a"), record.title, terms);
    mark(made.querySelector(".gist"), record.gist, terms);
    mark(made.querySelector(".excerpt"), excerpt(record, terms), terms);
    state.classList.add(record.state);
    [state.textContent, layer.textContent, date.textContent] = [named("state"), named("layer"), record.date];
    return made;
  }

  function show(count) {
    limit = count;
    const terms = termsOf(form.q.value);
    const all = hits(terms);
    const shown = all.slice(0, limit);
    const { nothing, newest } = found.dataset;
    document.querySelector(".hits").replaceChildren(...shown.map((record) => item(record, terms)));
    found.textContent = !shown.length ? nothing : terms.length ? found.dataset.shown.replace("{count}", shown.length) : newest;
    more.hidden = all.length <= limit;
    const asked = [...new FormData(form), ["n", limit > PAGE ? limit : ""]].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(asked)}`);
  }

  const given = new URLSearchParams(location.search);
  for (const [name, value] of given) {
    if (form.elements.namedItem(name)) form.elements.namedItem(name).value = value;
  }
  form.addEventListener("input", () => show(PAGE));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => show(limit * 2));
  show(Math.max(Number(given.get("n")) || 0, PAGE));
  // `autofocus` would scroll to the top after Back.
  form.q.focus({ preventScroll: true });
}

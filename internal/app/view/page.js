"use strict";
const policies = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const hour = 3600e3;
const inFlight = ["BackingUp", "Applying", "Verifying", "RollingBack", "Restoring"];
let policy, clock;

// Children that are strings become text nodes, so nothing from a cluster is ever read as markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function titled(element, title) {
  element.title = title ?? "";
  return element;
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const target = (values) =>
  [values.revision, values.version, values.settings && "settings", values.task && `task ${values.task}`].filter(Boolean).join(" with ");

function duration(from, until) {
  const seconds = Math.round((new Date(until) - new Date(from)) / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function clockOf(timeZone) {
  const format = (options) => {
    const formatter = new Intl.DateTimeFormat("en-GB", { timeZone, hourCycle: "h23", ...options });
    return (time) => formatter.format(new Date(time));
  };
  return {
    full: format({ dateStyle: "long", timeStyle: "short" }),
    moment: format({ weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }),
    day: format({ day: "numeric", month: "short" }),
    weekday: format({ weekday: "short" }),
  };
}

function daysOf() {
  const days = [];
  for (let at = Date.parse(policy.from); at < Date.parse(policy.until); at = (Math.floor(at / (hour / 2)) + 1) * (hour / 2)) {
    const name = clock.day(at);
    if (days.at(-1)?.name !== name) days.push({ name, weekday: clock.weekday(at), from: at });
    days.at(-1).until = at + hour / 2;
  }
  return days;
}

function fill(id, all, values) {
  byId(id).replaceChildren(new Option(all, ""), ...values.map((value) => new Option(value, value)));
  byId(id).hidden = values.length === 0;
}

function choosePolicy() {
  policy = policies[byId("policy").selectedIndex];
  try {
    clock = clockOf(policy.zone);
  } catch {
    clock = clockOf((policy.zone = "UTC"));
  }
  policy.days = daysOf();
  const used = (field) => new Set(policy.instances.map((instance) => instance[field]));
  const [waves, versions] = [used("wave"), used("version")];
  policy.waves = policy.waves.filter((wave) => waves.has(wave));
  fill("wave", "All waves", policy.waves);
  fill("phase", "All phases", [...used("phase")].sort());
  fill("version", "All versions", policy.versions.filter((version) => versions.has(version)));
  byId("name").textContent = policy.name;
  byId("as-of").textContent = `As of ${clock.full(policy.from)}. Times are in ${policy.zone}.`;
  byId("banner").textContent = [policy.message, policy.forecastError].filter(Boolean).join(" ");
  byId("banner").hidden = byId("banner").textContent === "";
  byId("assumptions").replaceChildren(...(policy.forecast?.assumptions ?? []).map((line) => make("li", "", line)));
  render();
}

function render() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const instances = policy.instances.filter((instance) =>
    ["wave", "phase", "version"].every((field) => [instance[field], ""].includes(byId(field).value)) &&
    words.every((word) => `${instance.name} ${instance.reason ?? ""} ${instance.message ?? ""} ${instance.upkeep ?? ""}`.toLowerCase().includes(word)));
  const shown = new Set(instances.map((instance) => instance.name));
  const mine = (rows) => (rows ?? []).filter((row) => shown.has(row.instance));
  const forecast = { runs: mine(policy.forecast?.runs), later: mine(policy.forecast?.later), never: mine(policy.forecast?.never) };
  renderTiles(instances, forecast);
  renderTimeline(instances, forecast);
  renderAdvisories(mine(policy.exposure?.items));
  renderSpread(instances);
  renderPast(instances.length === policy.instances.length ? policy.past : mine(policy.past));
  renderInstances(instances, forecast);
}

function renderTiles(instances, forecast) {
  const among = (...phases) => instances.filter((instance) => phases.includes(instance.phase)).length;
  const tiles = [
    ["Instances", instances.length, ""], ["Up to date", among("UpToDate"), "UpToDate"], ["Waiting", among("Waiting"), "Waiting"],
    ["In flight", among(...inFlight), "Verifying"], ["Suspended", among("Suspended"), "Suspended"], ["Failed", among("Failed"), "Failed"],
  ];
  if (policy.forecast) tiles.push(["Wait for a person", forecast.never.length, "RolledBack"]);
  byId("tiles").replaceChildren(...tiles.map(([name, n, tone]) => make("div", `tile ${n > 0 ? tone : ""}`, make("b", "", n.toLocaleString("en")), name)));
}

function share(time) {
  const [from, until] = [Date.parse(policy.from), Date.parse(policy.until)];
  return Math.min(Math.max((new Date(time) - from) / (until - from), 0), 1) * 100;
}

function placed(element, from, until) {
  element.style.left = `${share(from)}%`;
  if (until) element.style.width = `${share(until) - share(from)}%`;
  return element;
}

// Runs that follow one another closely make one bar, so that a lane has few elements however large the fleet.
function bursts(runs) {
  const gap = (Date.parse(policy.until) - Date.parse(policy.from)) / 200;
  const all = [];
  for (const run of runs) {
    if (all.length === 0 || Date.parse(run.start) - all.at(-1).until > gap) all.push({ from: Date.parse(run.start), until: 0, runs: [] });
    all.at(-1).until = Math.max(all.at(-1).until, Date.parse(run.end));
    all.at(-1).runs.push(run);
  }
  return all;
}

function runBars(runs) {
  const found = bursts(runs);
  const whole = found.length > 1 ? [placed(make("div", "extent"), found[0].from, found.at(-1).until)] : [];
  return whole.concat(found.flatMap((burst, i, all) => {
    const failed = burst.runs.filter((run) => run.outcome !== "Succeeded").length;
    const words = `${burst.runs.length.toLocaleString("en")} → ${[...new Set(burst.runs.map((run) => target(run.to)))].join(", ")}`;
    const bar = titled(placed(make("div", `runs ${failed ? "RolledBack" : "Succeeded"}`), burst.from, burst.until),
      `${words}${failed ? `, ${failed} without success` : ""}\n${clock.moment(burst.from)} to ${clock.moment(burst.until)}`);
    const room = (i + 1 < all.length ? share(all[i + 1].from) : 100) - share(burst.until);
    const label = room > 1 + words.length * 0.6 ? words : room > 2.5 ? String(burst.runs.length) : "";
    return [bar, placed(make("div", "label", label), burst.until)];
  }));
}

function renderTimeline(instances, forecast) {
  const during = (span) => `${span.name ?? ""} ${clock.moment(span.from)} to ${clock.moment(span.until)}`.trim();
  const freezeBar = (freeze, label) => titled(placed(make("div", "freeze", label), freeze.from, freeze.until), during(freeze));
  const ofAll = policy.freezes.filter((freeze) => !freeze.partial);
  const backdrop = (own) => [
    ...policy.days.filter((day) => day.weekday.startsWith("S")).map((day) => placed(make("div", "weekend"), day.from, day.until)),
    ...(own ? own.map((freeze) => freezeBar(freeze, freeze.name ?? "")) : ofAll.map((freeze) => freezeBar(freeze, ""))),
  ];
  const lane = (name, note, freezes, bars) => make("div", "lane", make("span", "", name, make("small", "", note)), make("div", "track", ...backdrop(freezes), ...bars));
  const frozen = (span) => ofAll.some((freeze) => new Date(freeze.from) <= new Date(span.from) && new Date(span.until) <= new Date(freeze.until));
  const every = Math.ceil(policy.days.length / 20);
  const axis = policy.days.filter((day, i) => i > 0 && (i - 1) % every === 0).map((day) => placed(make("div", "", day.name), day.from));
  const own = instances.filter((instance) => instance.ownWindow).length;
  const lanes = [
    make("div", "lane axis", make("span", ""), make("div", "track", ...axis)),
    lane("Windows", own ? `${own} have their own` : "", null, policy.windows.map((span) => titled(placed(make("div", frozen(span) ? "window frozen" : "window"), span.from, span.until), during(span)))),
  ];
  for (const calendar of new Set(policy.freezes.map((freeze) => freeze.calendar))) {
    const freezes = policy.freezes.filter((freeze) => freeze.calendar === calendar);
    lanes.push(lane(calendar ? `Calendar ${calendar}` : "Freezes", freezes[0].partial ? "in part" : "", freezes, []));
  }
  for (const wave of policy.waves.length > 0 ? policy.waves : [undefined]) {
    const members = instances.filter((instance) => instance.wave === wave).length;
    if (members > 0) lanes.push(lane(wave ?? "Runs", members.toLocaleString("en"), null, runBars(forecast.runs.filter((run) => run.wave === wave))));
  }
  byId("timeline").replaceChildren(...lanes);

  const last = forecast.runs.reduce((latest, run) => Math.max(latest, Date.parse(run.end)), 0);
  byId("ends").textContent = !policy.forecast ? "" : count(forecast.runs.length, "run") +
    (forecast.later.length > 0 ? `; ${count(forecast.later.length, "instance")} after ${clock.day(policy.until)}` : last ? `; the last ends on ${clock.moment(last)}` : "");
}

function bar(parts) {
  return make("div", "bar", ...parts.map(({ tone, percent, title }) => {
    const part = titled(make("i", tone), title);
    part.style.width = `${percent}%`;
    return part;
  }));
}

function renderSpread(instances) {
  const limit = 12;
  const groups = [...Map.groupBy(instances, (instance) => instance.version)].sort((a, b) => b[1].length - a[1].length);
  const common = groups.slice(0, limit).sort((a, b) => policy.versions.indexOf(a[0]) - policy.versions.indexOf(b[0]));
  byId("spread").replaceChildren(...common.map(([version, members]) => make("div", "share",
    make("span", "", version || "not set", titled(make("small", "", members[0].endOfLife ? "end of life" : ""), members[0].endOfLife)),
    make("span", "muted", members.length.toLocaleString("en")),
    bar([...Map.groupBy(members, (instance) => instance.phase)].sort((a, b) => b[1].length - a[1].length).map(([phase, some]) =>
      ({ tone: phase, percent: (100 * some.length) / groups[0][1].length, title: `${some.length} ${phase}` }))))),
  make("p", "muted", groups.length > limit ? `and ${count(groups.length - limit, "rarer version")}` : ""));
}

// Only one page of rows is ever in the document.
function paginate(id, rows, size, cellsOf, page = 0) {
  const pages = Math.ceil(rows.length / size);
  byId(id).tBodies[0].replaceChildren(...rows.slice(page * size, (page + 1) * size).map((row) => make("tr", "", ...cellsOf(row).map((cell) => make("td", "", cell)))));
  byId(`${id}-count`).textContent = rows.length.toLocaleString("en");
  const turn = (name, to) => Object.assign(make("button", name.toLowerCase(), name), { disabled: to < 0 || to >= pages, onclick: () => paginate(id, rows, size, cellsOf, to) });
  byId(`${id}-pages`).replaceChildren(...(pages > 1 ? [turn("Previous", page - 1), `${page + 1} of ${pages}`, turn("Next", page + 1)] : []));
}

function renderAdvisories(items) {
  byId("security").hidden = !policy.exposure;
  const doubts = policy.exposure?.unknown ?? [];
  byId("doubt").hidden = doubts.length === 0;
  byId("doubt").textContent = doubts.length === 0 ? "" : `The exposure is not wholly known: ${[doubts[0].instance, doubts[0].why].filter(Boolean).join(": ")}` +
    (doubts.length > 1 ? `; and ${doubts.length - 1} more` : "");
  const few = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  paginate("advisories", [...Map.groupBy(items, (item) => item.id).values()], 5, (all) => {
    const open = all.filter((item) => !item.until);
    const late = open.filter((item) => item.missesDeadline);
    const last = open.map((item) => item.expectedAt ?? "~").sort().at(-1);
    return [
      titled(make("span", "", all[0].name), all[0].id), make("span", `state ${all[0].severity}`, all[0].severity),
      open.length.toLocaleString("en"), (all.length - open.length).toLocaleString("en"),
      few([...new Set(all.map((item) => item.fixedIn ?? "no fix"))]), all[0].deadline ? clock.moment(all[0].deadline) : "",
      last === "~" ? "not for all" : last ? clock.moment(last) : "",
      titled(make("span", "state Failed", few(late.map((item) => item.instance))), late.slice(0, 10).map((item) => `${item.instance}: ${item.heldBy}`).join("\n")),
    ];
  });
}

function renderPast(runs) {
  paginate("past", runs, 8, (run) => {
    const whole = Math.max(Date.parse(run.end) - Date.parse(run.start), 1);
    return [
      clock.moment(run.end), run.instance, titled(make("span", "", run.change), `asked for by ${run.by}`),
      titled(make("span", `state ${run.outcome}`, run.outcome), run.message),
      bar(run.phases.map((phase) =>
        ({ tone: phase.name, percent: (100 * (Date.parse(phase.until) - Date.parse(phase.from))) / whole, title: `${phase.name}: ${duration(phase.from, phase.until)}` }))),
      duration(run.start, run.end),
    ];
  });
}

function renderInstances(instances, forecast) {
  const next = new Map([
    ...forecast.later.map((row) => [row.instance, "later"]), ...forecast.never.map((row) => [row.instance, "waits for a person"]),
    ...forecast.runs.toReversed().map((run) => [run.instance, run]),
  ]);
  const stuck = new Map(forecast.never.map((row) => [row.instance, row]));
  const rank = (instance) => instance.phase === "Failed" ? 0 : inFlight.includes(instance.phase) ? 1 : stuck.has(instance.name) ? 2 : instance.phase === "UpToDate" ? 4 : 3;
  const start = (instance) => next.get(instance.name)?.start ?? "~";
  const sorted = instances.toSorted((a, b) => rank(a) - rank(b) || (start(a) < start(b) ? -1 : Number(start(a) > start(b))));
  paginate("instances", sorted, 50, (instance) => {
    const run = next.get(instance.name) ?? "";
    const why = stuck.get(instance.name) ?? instance;
    return [
      instance.name, instance.wave ?? "", make("span", `state ${instance.phase}`, instance.phase), instance.version,
      [instance.target, ...instance.upkeep ?? []].filter(Boolean).join(", "),
      run.start ? clock.moment(run.start) : run,
      instance.restored ? titled(make("span", "", clock.full(instance.restored.at)), instance.restored.backup) : "never",
      [why.reason, why.message].filter(Boolean).join(": "),
    ];
  });
}

byId("policy").replaceChildren(...policies.map((each) => new Option(each.name)));
byId("policy").hidden = policies.length < 2;
byId("filters").addEventListener("input", (event) => (event.target.id === "policy" ? choosePolicy() : render()));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
choosePolicy();
